#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "tools/checkup.h"
#include "tools/json.h"
#include "tools/text.h"

static const char *const launcher_names[] = {
    [LAUNCHER_NONE] = "own",
    [LAUNCHER_SLURM] = "slurm",
    [LAUNCHER_OTHER] = "launcher",
};

static const char *host_name(void)
{
    static struct utsname system;
    return uname(&system) == 0 ? system.nodename : "this node";
}

static void print_line(const char *label, const char *text)
{
    printf("%-11s", label);
    text_print(stdout, text, strlen(text));
    putchar('\n');
}

static const char *describe_plugin(const struct checkup *checkup)
{
    if (!checkup->location.search_path)
        return "not looked for";
    if (!checkup->location.plugin)
        return "not found";
    return text_format("%s (%s)", checkup->location.plugin,
                       checkup->plugin_loads ? "loads" : "does not load");
}

static const char *describe_server(const struct checkup *checkup)
{
    if (checkup->launcher == LAUNCHER_NONE)
        return "check's own";
    return text_format("%s on %s, seen from rank %s",
                       checkup->launcher == LAUNCHER_SLURM ? "Slurm's" : "the launcher's",
                       host_name(), getenv("PMIX_RANK"));
}

static const char *describe_gets(const struct checkup *checkup)
{
    if (!checkup->job_ran)
        return "no job ran";
    if (!checkup->attached)
        return "not served by shmstore";
    return text_format("served by shmstore: %lu direct, %lu through libpmix", checkup->direct_gets,
                       checkup->other_gets);
}

static void print_findings(const char *kind, const struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        putchar('\n');
        print_line(kind, findings->items[i].id);
        print_line("  cause", findings->items[i].cause);
        print_line("  cure", findings->items[i].cure);
    }
}

void checkup_print(const struct checkup *checkup)
{
    print_line("libpmix",
               text_format("%s (built for %s), %s", libpmix_version(), libpmix_version_built_for(),
                           checkup->libpmix ?: "file unknown"));
    print_line("plugin", describe_plugin(checkup));
    print_line("server", describe_server(checkup));
    print_line("gets", describe_gets(checkup));
    printf("NUMA nodes %d%s\n", checkup->numa_nodes,
           checkup->may_place_pages ? "" : " (mbind is not permitted: pages are not placed)");
    print_line("io_uring", checkup->io_uring);
    print_findings("Note", &checkup->notes);
    print_findings("PROBLEM", &checkup->problems);
    if (checkup->problems.count == 0)
        puts("\nshmstore works.");
}

static void write_findings(struct json *json, const char *name, const struct findings *findings)
{
    json_begin_array(json, name);
    for (size_t i = 0; i < findings->count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "id", findings->items[i].id);
        json_string(json, "cause", findings->items[i].cause);
        json_string(json, "cure", findings->items[i].cure);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_job(struct json *json, const struct checkup *checkup)
{
    json_begin_object(json, "job");
    json_string(json, "server", launcher_names[checkup->launcher]);
    json_string(json, "host", host_name());
    json_uint(json, "rank",
              checkup->launcher == LAUNCHER_NONE ? 0
                                                 : strtoul(getenv("PMIX_RANK") ?: "", NULL, 10));
    json_bool(json, "ran", checkup->job_ran);
    json_bool(json, "server_offers_shmstore", checkup->server_offers);
    json_bool(json, "attached", checkup->attached);
    json_uint(json, "direct_gets", checkup->direct_gets);
    json_uint(json, "other_gets", checkup->other_gets);
    json_end_object(json);
}

void checkup_print_json(const struct checkup *checkup)
{
    struct json json = {.out = stdout};
    json_begin_object(&json, NULL);
    json_bool(&json, "ok", checkup->problems.count == 0);
    json_string(&json, "version", SHMSTORE_VERSION);
    json_begin_object(&json, "libpmix");
    json_string(&json, "path", checkup->libpmix);
    json_string(&json, "version", libpmix_version());
    json_string(&json, "built_for", libpmix_version_built_for());
    json_end_object(&json);
    json_begin_object(&json, "plugin");
    json_string(&json, "path", checkup->location.plugin);
    json_bool(&json, "on_search_path", checkup->location.on_search_path);
    json_bool(&json, "loads", checkup->plugin_loads);
    json_end_object(&json);
    write_job(&json, checkup);
    json_int(&json, "numa_nodes", checkup->numa_nodes);
    json_bool(&json, "may_place_pages", checkup->may_place_pages);
    json_string(&json, "io_uring", checkup->io_uring);
    write_findings(&json, "problems", &checkup->problems);
    write_findings(&json, "notes", &checkup->notes);
    json_end_object(&json);
}

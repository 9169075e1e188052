#include "tools/check/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "common/json.h"
#include "common/text.h"
#include "tools/libpmix.h"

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

static const char *describe_plugin(const struct check_result *result)
{
    if (!result->location.plugin)
        return "not found";
    return text_format("%s (%s)", result->location.plugin,
                       result->plugin_loads ? "loads" : "does not load");
}

static const char *describe_server(const struct check_result *result)
{
    if (result->launcher == LAUNCHER_NONE)
        return "check's own";
    return text_format("%s on %s, seen from rank %s",
                       result->launcher == LAUNCHER_SLURM ? "Slurm's" : "the launcher's",
                       host_name(), getenv("PMIX_RANK"));
}

static const char *describe_gets(const struct check_result *result)
{
    if (!result->job_ran)
        return "no job ran";
    if (!result->attached)
        return "not served by shmstore";
    return text_format("served by shmstore: %lu direct, %lu through libpmix", result->direct_gets,
                       result->other_gets);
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

static bool is_on(const struct check_result *result)
{
    return result->launcher != LAUNCHER_NONE ? result->server_offers : result->was_enabled;
}

void print_result(const struct check_result *result)
{
    print_line("libpmix",
               text_format("%s, %s", libpmix_version(), result->libpmix ?: "file unknown"));
    print_line("plugin", describe_plugin(result));
    print_line("build", result->build ?: "none");
    print_line("server", describe_server(result));
    print_line("gets", describe_gets(result));
    printf("NUMA nodes %d%s\n", result->numa_nodes,
           result->may_place_pages ? "" : " (mbind is not permitted: pages are not placed)");
    print_line("io_uring", result->io_uring);
    print_findings("Note", &result->notes);
    print_findings("PROBLEM", &result->problems);
    if (result->problems.count == 0)
        puts(is_on(result) ? "\nshmstore works." : "\nshmstore can work here, but it is off.");
}

void print_first_problem(const struct check_result *result)
{
    if (result->problems.count == 0)
        return;
    const struct finding *problem = &result->problems.items[0];
    printf("shmstore: %s: ", problem->id);
    text_print(stdout, problem->cause, strlen(problem->cause));
    putchar('\n');
}

static json_object *findings_json(const struct findings *findings)
{
    json_object *array = json_new_array();
    for (size_t i = 0; i < findings->count; i++) {
        json_object *finding = json_append(array, json_new_object());
        json_set(finding, "id", json_string(findings->items[i].id));
        json_set(finding, "cause", json_string(findings->items[i].cause));
        json_set(finding, "cure", json_string(findings->items[i].cure));
    }
    return array;
}

static json_object *job_json(const struct check_result *result)
{
    const char *rank = result->launcher == LAUNCHER_NONE ? NULL : getenv("PMIX_RANK");
    json_object *job = json_new_object();
    json_set(job, "server", json_string(launcher_names[result->launcher]));
    json_set(job, "host", json_string(host_name()));
    json_set(job, "rank", json_uint(rank ? strtoul(rank, NULL, 10) : 0));
    json_set(job, "ran", json_boolean(result->job_ran));
    json_set(job, "server_offers_shmstore", json_boolean(result->server_offers));
    json_set(job, "attached", json_boolean(result->attached));
    json_set(job, "direct_gets", json_uint(result->direct_gets));
    json_set(job, "other_gets", json_uint(result->other_gets));
    return job;
}

void print_result_json(const struct check_result *result)
{
    json_object *json = json_new_object();
    json_set(json, "ok", json_boolean(result->problems.count == 0));
    json_set(json, "enabled", json_boolean(is_on(result)));
    json_set(json, "version", json_string(SHMSTORE_VERSION));

    json_object *libpmix = json_set(json, "libpmix", json_new_object());
    json_set(libpmix, "path", json_string(result->libpmix));
    json_set(libpmix, "version", json_string(libpmix_version()));
    json_set(libpmix, "built_for", json_string(libpmix_version_built_for()));

    json_object *plugin = json_set(json, "plugin", json_new_object());
    json_set(plugin, "path", json_string(result->location.plugin));
    json_set(plugin, "build", json_string(result->build));
    json_set(plugin, "on_search_path", json_boolean(result->location.on_search_path));
    json_set(plugin, "loads", json_boolean(result->plugin_loads));

    json_set(json, "job", job_json(result));
    json_set(json, "numa_nodes", json_int(result->numa_nodes));
    json_set(json, "may_place_pages", json_boolean(result->may_place_pages));
    json_set(json, "io_uring", json_string(result->io_uring));
    json_set(json, "problems", findings_json(&result->problems));
    json_set(json, "notes", findings_json(&result->notes));
    json_print(stdout, json);
}

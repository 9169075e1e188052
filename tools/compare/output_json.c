#include <math.h>

#include "tools/compare/output.h"
#include "tools/compare/remarks.h"

static json_object *json_rounded(double value)
{
    return json_double(isfinite(value) ? (double)(int64_t)(value * 1e6 + 0.5) / 1e6 : value);
}

static json_object *describe_setting(const struct setting_summary *setting)
{
    json_object *object = json_new_object();
    json_set(object, "seconds", json_rounded(setting->seconds.median));
    json_set(object, "least_seconds", json_rounded(setting->seconds.least));
    json_set(object, "most_seconds", json_rounded(setting->seconds.most));
    json_set(object, "reported", json_uint(setting->reported));
    json_set(object, "served", json_uint(setting->served));
    json_set(object, "server_ran_shmstore", json_boolean(setting->server_ran_shmstore));
    json_set(object, "libpmix_store", json_string(setting->store));
    return object;
}

static json_object *describe_node(const struct node_summary *node)
{
    json_object *object = json_new_object();
    json_set(object, "host", json_string(node->host));
    json_set(object, "ranks", json_uint(node->ranks));
    json_set(object, "server", json_string(node->server));
    json_set(object, "off_bytes", json_double(node->bytes[OFF]));
    json_set(object, "on_bytes", json_double(node->bytes[ON]));
    json_set(object, "ratio", json_rounded(node->bytes[OFF] / node->bytes[ON]));
    return object;
}

static json_object *describe_run(const struct run *run)
{
    json_object *object = json_new_object();
    json_set(object, "shmstore", json_string(name_of_setting(run->setting)));
    json_set(object, "seconds", json_rounded(run->result.seconds));
    json_set(object, "reported", json_uint(run->result.reported));
    json_set(object, "served", json_uint(run->result.served));
    return object;
}

void print_comparison_json(const struct summary *summary)
{
    const struct setting_summary *off = &summary->settings[OFF], *on = &summary->settings[ON];
    json_object *object = json_new_object();
    json_set(object, "problem", json_string(problem_with(summary)));
    json_set(object, "call", json_string(summary->call));
    json_set(object, "ranks", json_uint(summary->job_size));
    json_set(object, "off", describe_setting(off));
    json_set(object, "on", describe_setting(on));
    json_set(object, "time_ratio", json_rounded(off->seconds.median / on->seconds.median));
    json_object *nodes = json_set(object, "nodes", json_new_array());
    for (size_t i = 0; i < summary->node_count; i++)
        json_append(nodes, describe_node(&summary->nodes[i]));
    json_object *runs = json_set(object, "runs", json_new_array());
    for (size_t i = 0; i < summary->run_count; i++)
        json_append(runs, describe_run(&summary->runs[i]));
    json_set(object, "notes", notes_on(summary));
    json_print(stdout, object);
}

#include <math.h>
#include <pmix.h>

#include "bench/report.h"
#include "common/json.h"

static json_object *figure_json(double value)
{
    return json_double(round(value * 1000) / 1000);
}

static json_object *text_or_null(const char *text)
{
    return json_string(*text ? text : NULL);
}

static json_object *job_json(const struct report *report)
{
    const struct job *job = &report->job;
    json_object *json = json_new_object();
    json_set(json, "simulated", json_boolean(job->simulated));
    json_set(json, "ranks", json_uint(job->ranks));
    json_set(json, "local_ranks", json_uint(job->local_ranks));
    json_set(json, "keys", json_uint(job->keys));
    json_set(json, "value_size", json_uint(job->value_size));
    json_set(json, "own_keys", json_boolean(job->own_keys));
    json_set(json, "readers", json_uint(job->readers));
    json_set(json, "fences", json_uint(job->fences));
    json_set(json, "overwrite", json_uint(report_overwritten_bytes(report)));
    json_set(json, "register_as",
             json_string(job->simulated ? registration_names[job->registration] : NULL));
    json_set(json, "launch_only", json_boolean(job->launch_only));
    json_set(json, "register_only", json_boolean(job->register_only));
    json_object *words = json_set(json, "program", report->program ? json_new_array() : NULL);
    for (char *const *word = report->program; word && *word; word++)
        json_append(words, json_string(*word));
    return json;
}

static void add_ratios(json_object *json, const struct report *report, size_t store)
{
    json_object *over_floor = json_set(json, "over_floor", json_new_object());
    for (int kind = 0; kind < CASE_FLOOR; kind++)
        json_set(over_floor, case_names[kind], figure_json(report_over_floor(report, store, kind)));

    json_set(json, "random_over_array", figure_json(report_random_over_array(report, store)));

    json_object *over_shmstore = json_set(json, "over_shmstore", json_new_object());
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        double ratio = report_over_shmstore(report, store, figure);
        if (!isnan(ratio))
            json_set(over_shmstore, figure_names[figure], figure_json(ratio));
    }
}

static json_object *store_json(const struct report *report, size_t store)
{
    json_object *json = json_new_object();
    json_set(json, "name", json_string(report->stores.names[store]));
    json_set(json, "served_by", text_or_null(report->outcomes[store][0].served_by));
    json_set(json, "error", json_string(report_error(report, store)));
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        json_set(json, figure_names[figure], figure_json(report_figure(report, store, figure)));
    add_ratios(json, report, store);
    return json;
}

void report_print_json(const struct report *report)
{
    json_object *json = json_new_object();
    json_set(json, "version", json_string(SHMSTORE_VERSION));
    json_set(json, "pmix", json_string(PMIx_Get_version()));
    json_set(json, "plugin", text_or_null(report->stores.plugin));
    json_set(json, "repeats", json_uint(report->repeats));
    json_set(json, "job", job_json(report));
    json_object *stores = json_set(json, "stores", json_new_array());
    for (size_t store = 0; store < report->stores.count; store++)
        json_append(stores, store_json(report, store));
    json_print(stdout, json);
}

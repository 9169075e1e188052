#include <math.h>
#include <pmix.h>

#include "bench/report.h"
#include "tools/json.h"

static void write_figure(struct json *json, const char *name, double value)
{
    json_double(json, name, round(value * 1000) / 1000);
}

static const char *text_or_null(const char *text)
{
    return *text ? text : NULL;
}

static void write_job(struct json *json, const struct report *report)
{
    const struct job *job = &report->job;
    json_begin_object(json, "job");
    json_bool(json, "simulated", job->simulated);
    json_uint(json, "ranks", job->ranks);
    json_uint(json, "local_ranks", job->local_ranks);
    json_uint(json, "keys", job->keys);
    json_uint(json, "value_size", job->value_size);
    json_bool(json, "own_keys", job->own_keys);
    json_uint(json, "readers", job->readers);
    json_uint(json, "fences", job->fences);
    json_uint(json, "overwrite", report_overwritten_bytes(report));
    json_end_object(json);
}

static void write_ratios(struct json *json, const struct report *report, size_t store)
{
    json_begin_object(json, "over_floor");
    for (int kind = 0; kind < CASE_FLOOR; kind++)
        write_figure(json, case_names[kind], report_over_floor(report, store, kind));
    json_end_object(json);

    json_begin_object(json, "over_shmstore");
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        double ratio = report_over_shmstore(report, store, figure);
        if (!isnan(ratio))
            write_figure(json, figure_names[figure], ratio);
    }
    json_end_object(json);
}

static void write_store(struct json *json, const struct report *report, size_t store)
{
    json_begin_object(json, NULL);
    json_string(json, "name", report->stores.names[store]);
    json_string(json, "served_by", text_or_null(report->outcomes[store][0].served_by));
    json_string(json, "error", report_error(report, store));
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        write_figure(json, figure_names[figure], report_figure(report, store, figure));
    write_ratios(json, report, store);
    json_end_object(json);
}

void report_print_json(const struct report *report)
{
    struct json json = {.out = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "version", SHMSTORE_VERSION);
    json_string(&json, "pmix", PMIx_Get_version());
    json_string(&json, "plugin", text_or_null(report->stores.plugin));
    json_uint(&json, "repeats", report->repeats);
    write_job(&json, report);
    json_begin_array(&json, "stores");
    for (size_t store = 0; store < report->stores.count; store++)
        write_store(&json, report, store);
    json_end_array(&json);
    json_end_object(&json);
}

/* `shmstore report` sums up the servers' logs. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/fallback.h"
#include "common/text.h"
#include "tools/commands.h"
#include "tools/job_summary.h"

/* A log may come from a later version, with causes that this one has no cure for. */
static const char *cure_for(const char *cause)
{
    for (size_t i = 0; i < FALLBACK_CAUSES; i++)
        if (strcmp(fallback_causes[i].name, cause) == 0)
            return fallback_causes[i].cure;
    return NULL;
}

/* Rounding down keeps "100.0%" for the case in which none is missing. */
static double percent(uint64_t part, uint64_t whole)
{
    return whole ? (double)(uint64_t)((long double)part * 1000 / whole) / 10 : 0;
}

static void print_causes(const struct job_summary *summary)
{
    if (summary->cause_count > 0)
        printf("\n%-16s %10s %12s  %s\n", "FALLBACK", "RECORDS", "RANKS", "CURE");
    for (size_t i = 0; i < summary->cause_count; i++) {
        const struct cause_total *cause = &summary->causes[i];
        char *name = text_escape(cause->name, strlen(cause->name));
        printf("%-16s %10" PRIu64 " %12" PRIu64 "  %s\n", name, cause->records, cause->ranks,
               cure_for(cause->name) ?: "not known to this version");
        free(name);
    }
}

static void print_jobs(const struct job_summary *summary)
{
    if (summary->job_count > 0)
        printf("\n%-32s %10s %10s %8s %7s %12s\n", "LARGEST JOBS", "UID", "RANKS", "RECORDS",
               "SERVED", "SEGMENT");
    for (size_t i = 0; i < summary->job_count; i++) {
        const struct job_total *job = &summary->largest[i];
        char *nspace = text_escape(job->nspace, job->nspace_length);
        printf("%-32s %10" PRIu64 " %10" PRIu64 " %8" PRIu64 " %6.1f%% %8.1f MiB\n", nspace,
               job->uid, job->ranks, job->records, percent(job->served_ranks, job->local_ranks),
               (double)job->segment_bytes / (1 << 20));
        free(nspace);
    }
}

static void print_summary(const struct job_summary *summary, uint64_t skipped)
{
    printf("Records        %" PRIu64 ", one for each job on each node\n", summary->records);
    printf("Jobs served    %.1f%% (%" PRIu64 " records wholly, and %" PRIu64 " more in part)\n",
           percent(summary->served_records, summary->records), summary->served_records,
           summary->partly_served_records);
    printf("Ranks served   %.1f%% (%" PRIu64 " of %" PRIu64 ")\n",
           percent(summary->served_ranks, summary->ranks), summary->served_ranks, summary->ranks);
    printf("Server time    %.3f s in registration, %.3f s in fences\n",
           summary->registration_seconds, summary->fence_seconds);
    printf("Lines skipped  %" PRIu64 "\n", skipped);
    print_causes(summary);
    print_jobs(summary);
}

static json_object *cause_json(const struct cause_total *cause)
{
    json_object *json = json_new_object();
    json_set(json, "cause", json_string(cause->name));
    json_set(json, "records", json_uint(cause->records));
    json_set(json, "ranks", json_uint(cause->ranks));
    json_set(json, "cure", json_string(cure_for(cause->name)));
    return json;
}

static json_object *job_json(const struct job_total *job)
{
    json_object *json = json_new_object();
    json_set(json, "nspace", json_string_n(job->nspace, job->nspace_length));
    json_set(json, "uid", json_uint(job->uid));
    json_set(json, "ranks", json_uint(job->ranks));
    json_set(json, "records", json_uint(job->records));
    json_set(json, "local_ranks", json_uint(job->local_ranks));
    json_set(json, "served_ranks", json_uint(job->served_ranks));
    json_set(json, "segment_bytes", json_uint(job->segment_bytes));
    return json;
}

static void print_summary_json(const struct job_summary *summary, uint64_t skipped)
{
    json_object *json = json_new_object();
    json_set(json, "records", json_uint(summary->records));
    json_set(json, "served_records", json_uint(summary->served_records));
    json_set(json, "partly_served_records", json_uint(summary->partly_served_records));
    json_set(json, "local_ranks", json_uint(summary->ranks));
    json_set(json, "served_ranks", json_uint(summary->served_ranks));
    json_set(json, "registration_seconds", json_double(summary->registration_seconds));
    json_set(json, "fence_seconds", json_double(summary->fence_seconds));
    json_set(json, "skipped_lines", json_uint(skipped));
    json_object *causes = json_set(json, "fallbacks", json_new_array());
    for (size_t i = 0; i < summary->cause_count; i++)
        json_append(causes, cause_json(&summary->causes[i]));
    json_object *jobs = json_set(json, "largest_jobs", json_new_array());
    for (size_t i = 0; i < summary->job_count; i++)
        json_append(jobs, job_json(&summary->largest[i]));
    json_print(stdout, json);
}

static bool add_log(const char *path, struct job_summary *summary, uint64_t *skipped)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    uint64_t records_before = summary->records, skipped_before = *skipped;
    FILE *in = is_stdin ? stdin : fopen(path, "re");
    bool ok = in && job_log_read(in, job_summary_add, summary, skipped);
    if (!ok)
        warn("cannot read %s", name);
    if (in && !is_stdin)
        fclose(in);
    if (ok && summary->records == records_before && *skipped > skipped_before) {
        warnx("%s has no record: no line is a job's JSON object; is it compressed, or not UTF-8?",
              name);
        return false;
    }
    return ok;
}

int command_report(const struct invocation *invocation)
{
    static struct job_summary summary;
    uint64_t skipped = 0;
    bool ok = invocation->count > 0 || add_log("-", &summary, &skipped);
    for (int i = 0; i < invocation->count; i++)
        ok &= add_log(invocation->operands[i], &summary, &skipped);

    job_summary_sort_causes(&summary);
    if (invocation->json)
        print_summary_json(&summary, skipped);
    else
        print_summary(&summary, skipped);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

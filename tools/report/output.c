#include "tools/report/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "tools/report/advice.h"
#include "tools/report/moment.h"

/* Rounding down keeps "100.0%" for the case in which none is missing. */
static double percent(uint64_t part, uint64_t whole)
{
    return whole ? (double)(uint64_t)((long double)part * 1000 / whole) / 10 : 0;
}

static void print_column(const char *text, int width)
{
    char *escaped = text_escape(text, strlen(text));
    printf("%-*s", width, escaped);
    free(escaped);
}

static void print_counts(const struct total *total)
{
    print_column(total->key[0], 16);
    printf(" %10" PRIu64 " %12" PRIu64 "  ", total->records, total->ranks);
}

static void print_causes(const struct ranking *causes)
{
    if (causes->count > 0)
        printf("\n%-16s %10s %12s  %s\n", "FALLBACK", "RECORDS", "RANKS", "CURE");
    for (const struct total *cause = causes->totals; cause < causes->totals + causes->count;
         cause++) {
        print_counts(cause);
        puts(cure_for(cause->key[0]) ?: "not known to this version");
    }
}

static void print_unserved(const struct ranking *unserved)
{
    if (unserved->count > 0)
        printf("\n%-16s %10s %12s  %-8s %s\n", "NOT SERVED", "RECORDS", "RANKS", "PMIX", "LIBRARY");
    for (const struct total *total = unserved->totals; total < unserved->totals + unserved->count;
         total++) {
        print_counts(total);
        print_column(total->key[UNSERVED_PMIX] ?: "unknown", 8);
        putchar(' ');
        print_column(total->key[UNSERVED_LIBRARY] ?: "unknown", 0);
        putchar('\n');
        struct advice advice = advise(total);
        if (advice.remark)
            printf("    # %s\n", advice.remark);
        if (advice.command)
            printf("    %s\n", advice.command);
        free(advice.remark);
        free(advice.command);
    }
}

static void print_registrations(const struct ranking *reasons)
{
    if (reasons->count > 0)
        printf("\n%-16s %10s %12s  %s\n", "REGISTRATION", "RECORDS", "RANKS", "BECAUSE OF");
    for (const struct total *reason = reasons->totals; reason < reasons->totals + reasons->count;
         reason++) {
        print_counts(&(struct total){{"through hash"}, reason->records, reason->ranks});
        print_column(reason->key[0], 0);
        putchar('\n');
    }
}

static void print_times(const struct job_summary *summary)
{
    time_t age = time(NULL) - summary->newest;
    char *moment = moment_text(summary->newest), *span = span_text(labs(age));
    if (summary->newest != 0)
        printf("Newest record  %s, %s %s\n", moment, span, age >= 0 ? "ago" : "from now");
    else
        printf("Newest record  %s\n", summary->records > 0 ? "unknown" : "none");
    if (summary->undated_records > 0)
        printf("Without a time %" PRIu64 ", from release 0.2.0%s\n", summary->undated_records,
               summary->since || summary->until ? ", which are left out" : "");
    free(moment);
    free(span);
}

static void print_jobs(const struct job_summary *summary)
{
    if (summary->job_count > 0)
        printf("\n%-32s %10s %10s %8s %7s %12s\n", "LARGEST JOBS", "UID", "RANKS", "RECORDS",
               "SERVED", "SEGMENT");
    for (size_t i = 0; i < summary->job_count; i++) {
        const struct job_total *job = &summary->largest[i];
        char *nspace = text_escape(job->nspace, job->nspace_length);
        char *uid = text_format(job->has_uid ? "%" PRIu64 : "unknown", job->uid);
        printf("%-32s %10s %10" PRIu64 " %8" PRIu64 " %6.1f%% %8.1f MiB\n", nspace, uid, job->ranks,
               job->records, percent(job->served_ranks, job->local_ranks),
               (double)job->segment_bytes / (1 << 20));
        free(uid);
        free(nspace);
    }
}

void print_summary(const struct job_summary *summary)
{
    printf("Records        %" PRIu64 ", one for each job on each node\n", summary->records);
    print_times(summary);
    printf("Jobs served    %.1f%% (%" PRIu64 " records wholly, and %" PRIu64 " more in part)\n",
           percent(summary->served_records, summary->records), summary->served_records,
           summary->partly_served_records);
    printf("Ranks served   %.1f%% (%" PRIu64 " of %" PRIu64 ")\n",
           percent(summary->served_ranks, summary->ranks), summary->served_ranks, summary->ranks);
    printf("Server time    %.3f s in registration, %.3f s in fences\n",
           summary->registration_seconds, summary->fence_seconds);
    printf("Lines skipped  %" PRIu64 "\n", summary->skipped_lines);
    print_causes(&summary->causes);
    print_unserved(&summary->unserved);
    print_registrations(&summary->hash_registrations);
    print_jobs(summary);
}

static json_object *total_json(const char *name, const struct total *total)
{
    json_object *json = json_new_object();
    json_set(json, name, json_string(total->key[0]));
    json_set(json, "records", json_uint(total->records));
    json_set(json, "ranks", json_uint(total->ranks));
    return json;
}

static json_object *cause_json(const struct total *cause)
{
    json_object *json = total_json("cause", cause);
    json_set(json, "cure", json_string(cure_for(cause->key[0])));
    return json;
}

static json_object *unserved_json(const struct total *total)
{
    json_object *json = total_json("cause", total);
    struct advice advice = advise(total);
    json_set(json, "pmix", json_string(total->key[UNSERVED_PMIX]));
    json_set(json, "library", json_string(total->key[UNSERVED_LIBRARY]));
    json_set(json, "reason", json_string(total->key[UNSERVED_REASON]));
    json_set(json, "command", json_string(advice.command));
    json_set(json, "remark", json_string(advice.remark));
    free(advice.command);
    free(advice.remark);
    return json;
}

static json_object *registration_json(const struct total *reason)
{
    return total_json("reason", reason);
}

static json_object *ranking_json(const struct ranking *ranking,
                                 json_object *(*item_json)(const struct total *))
{
    json_object *array = json_new_array();
    for (size_t i = 0; i < ranking->count; i++)
        json_append(array, item_json(&ranking->totals[i]));
    return array;
}

static json_object *job_json(const struct job_total *job)
{
    json_object *json = json_new_object();
    json_set(json, "nspace", json_string_n(job->nspace, job->nspace_length));
    json_set(json, "uid", job->has_uid ? json_uint(job->uid) : NULL);
    json_set(json, "ranks", json_uint(job->ranks));
    json_set(json, "records", json_uint(job->records));
    json_set(json, "local_ranks", json_uint(job->local_ranks));
    json_set(json, "served_ranks", json_uint(job->served_ranks));
    json_set(json, "segment_bytes", json_uint(job->segment_bytes));
    return json;
}

void print_summary_json(const struct job_summary *summary)
{
    json_object *json = json_new_object();
    json_set(json, "records", json_uint(summary->records));
    json_set(json, "served_records", json_uint(summary->served_records));
    json_set(json, "partly_served_records", json_uint(summary->partly_served_records));
    json_set(json, "local_ranks", json_uint(summary->ranks));
    json_set(json, "served_ranks", json_uint(summary->served_ranks));
    json_set(json, "registration_seconds", json_double(summary->registration_seconds));
    json_set(json, "fence_seconds", json_double(summary->fence_seconds));
    json_set(json, "skipped_lines", json_uint(summary->skipped_lines));
    json_set(json, "undated_records", json_uint(summary->undated_records));
    char *newest = summary->newest != 0 ? moment_text(summary->newest) : NULL;
    json_set(json, "newest", json_string(newest));
    free(newest);
    json_set(json, "fallbacks", ranking_json(&summary->causes, cause_json));
    json_set(json, "unserved", ranking_json(&summary->unserved, unserved_json));
    json_set(json, "hash_registrations",
             ranking_json(&summary->hash_registrations, registration_json));
    json_object *jobs = json_set(json, "largest_jobs", json_new_array());
    for (size_t i = 0; i < summary->job_count; i++)
        json_append(jobs, job_json(&summary->largest[i]));
    json_print(stdout, json);
}

#include "tools/report/summary.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void add_fallbacks(struct job_summary *summary, json_object *fallbacks)
{
    json_object_iter cause;
    json_object_object_foreachC(fallbacks, cause) {
        uint64_t ranks = json_object_get_int64(cause.val);
        if (ranks > 0)
            ranking_add(&summary->causes, (const char *[KEY_TEXTS]){cause.key}, ranks);
    }
}

static void add_unserved(struct job_summary *summary, const struct job_record *record)
{
    if (record->declined)
        ranking_add(&summary->unserved,
                    (const char *[KEY_TEXTS]){record->declined, record->pmix, record->library},
                    record->local_ranks);
    for (size_t i = 0; record->unserved && i < json_object_array_length(record->unserved); i++) {
        json_object *group = json_object_array_get_idx(record->unserved, i);
        const char *key[] = {json_text_in(group, "cause"), json_text_in(group, "pmix"),
                             json_text_in(group, "library"), json_text_in(group, "reason")};
        ranking_add(&summary->unserved, key,
                    json_object_get_int64(json_object_object_get(group, "ranks")));
    }
}

static bool is_in_period(const struct job_summary *summary, const time_t *time)
{
    return (!summary->since || (time && *time >= *summary->since)) &&
           (!summary->until || (time && *time <= *summary->until));
}

static bool is_same_job(const struct job_total *job, const struct job_record *record)
{
    return job->ranks == record->ranks && job->uid == record->uid &&
           job->nspace_length == record->nspace_length &&
           memcmp(job->nspace, record->nspace, job->nspace_length) == 0;
}

/* Of two jobs of one size the earlier stays. A job that has left the list therefore never returns,
 * and the totals of those in it are exact. Returns NULL for a job that is too small. */
static struct job_total *find_job(struct job_summary *summary, const struct job_record *record)
{
    struct job_total *jobs = summary->largest;
    size_t place = 0;
    for (; place < summary->job_count && jobs[place].ranks >= record->ranks; place++)
        if (is_same_job(&jobs[place], record))
            return &jobs[place];
    if (place == LARGEST_JOBS)
        return NULL;

    if (summary->job_count == LARGEST_JOBS)
        free(jobs[--summary->job_count].nspace);
    memmove(&jobs[place + 1], &jobs[place], (summary->job_count++ - place) * sizeof(*jobs));
    char *nspace = malloc(record->nspace_length + 1);
    if (!nspace)
        errx(EXIT_FAILURE, "out of memory");
    jobs[place] = (struct job_total){
        .nspace = memcpy(nspace, record->nspace, record->nspace_length + 1),
        .nspace_length = record->nspace_length,
        .has_uid = record->has_uid,
        .uid = record->uid,
        .ranks = record->ranks,
    };
    return &jobs[place];
}

void job_summary_add(const struct job_record *record, void *context)
{
    struct job_summary *summary = context;
    summary->read_records++;
    summary->undated_records += !record->time;
    if (!is_in_period(summary, record->time))
        return;
    summary->records++;
    if (record->time)
        summary->newest = MAX(summary->newest, *record->time);
    if (record->served_ranks > 0 && record->served_ranks == record->local_ranks)
        summary->served_records++;
    else if (record->served_ranks > 0)
        summary->partly_served_records++;
    summary->ranks += record->local_ranks;
    summary->served_ranks += record->served_ranks;
    summary->registration_seconds += record->registration_seconds;
    summary->fence_seconds += record->fence_seconds;
    if (record->fallbacks)
        add_fallbacks(summary, record->fallbacks);
    add_unserved(summary, record);
    if (record->registration && strcmp(record->registration, "hash") == 0)
        ranking_add(&summary->hash_registrations,
                    (const char *[KEY_TEXTS]){record->registration_reason ?: "an unknown reason"},
                    record->local_ranks);

    struct job_total *job = find_job(summary, record);
    if (job) {
        job->records++;
        job->local_ranks += record->local_ranks;
        job->served_ranks += record->served_ranks;
        job->segment_bytes = MAX(job->segment_bytes, record->segment_bytes);
    }
}

void job_summary_sort(struct job_summary *summary)
{
    ranking_sort(&summary->causes);
    ranking_sort(&summary->unserved);
    ranking_sort(&summary->hash_registrations);
}

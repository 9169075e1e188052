#include "tools/job_summary.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/text.h"

static struct cause_total *find_cause(struct job_summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->cause_count; i++)
        if (strcmp(summary->causes[i].name, name) == 0)
            return &summary->causes[i];
    if (summary->cause_count <= MAX_CAUSES) {
        const char *kept = summary->cause_count < MAX_CAUSES ? name : "other";
        summary->causes[summary->cause_count++].name = text_format("%s", kept);
    }
    return &summary->causes[summary->cause_count - 1];
}

static void add_fallbacks(struct job_summary *summary, json_object *fallbacks)
{
    json_object_iter cause;
    json_object_object_foreachC(fallbacks, cause) {
        uint64_t ranks = json_object_get_int64(cause.val);
        if (ranks > 0) {
            struct cause_total *total = find_cause(summary, cause.key);
            total->records++;
            total->ranks += ranks;
        }
    }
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
        .uid = record->uid,
        .ranks = record->ranks,
    };
    return &jobs[place];
}

void job_summary_add(const struct job_record *record, void *context)
{
    struct job_summary *summary = context;
    summary->records++;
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

    struct job_total *job = find_job(summary, record);
    if (job) {
        job->records++;
        job->local_ranks += record->local_ranks;
        job->served_ranks += record->served_ranks;
        job->segment_bytes = MAX(job->segment_bytes, record->segment_bytes);
    }
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause_total *a = left, *b = right;
    if (a->ranks != b->ranks)
        return a->ranks > b->ranks ? -1 : 1;
    return strcmp(a->name, b->name);
}

void job_summary_sort_causes(struct job_summary *summary)
{
    qsort(summary->causes, summary->cause_count, sizeof(*summary->causes), compare_causes);
}

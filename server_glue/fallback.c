#include "server_glue/fallback.h"

#include <sys/param.h>

#include "dstore/descriptor.h"
#include "server_glue/connection.h"
#include "server_glue/deferred.h"

enum {
    DESCRIPTORS_PER_RANK = 4, /* the host's: three standard streams, and PMIx's socket */
    DESCRIPTORS_PER_SEGMENT = 3,
};

void flush_or_fall_back(struct job *job)
{
    if (job->writer == NULL)
        return;
    if (!job->failed && ds_writer_flush(job->writer, &job->failure)) {
        job->segment_bytes = MAX(job->segment_bytes, job_segment(job).header->used);
        while (ds_writer_replica(job->writer, job->replicas) != NULL)
            job->replicas++;
        return;
    }
    job->failed = true;
    /* Should memory run out here, hash has none for this data either. Puts can be asked for again.
     */
    copy_all_job_data(job);
    copy_remote_values(job, PMIX_RANK_UNDEF);
    free(job->deferred);
    job->deferred = NULL;
    ds_writer_abandon(job->writer);
    job->writer = NULL;
    report_fallbacks(job);
}

/* A job without ranks here loses least with its segment, and then the smallest. */
static size_t loss_of(const struct job *job)
{
    return job->nspace->nlocalprocs != 0 ? job->nspace->nprocs : 0;
}

static struct job *job_with_least_loss(void)
{
    struct job *least = NULL;
    for (struct job *job = jobs; job != NULL; job = job->next)
        if (job->writer != NULL && (least == NULL || loss_of(job) <= loss_of(least)))
            least = job;
    return least;
}

bool make_way_for_ranks(size_t count)
{
    while (!ds_descriptors_free(count * DESCRIPTORS_PER_RANK + DESCRIPTORS_PER_SEGMENT)) {
        struct job *job = count != 0 ? job_with_least_loss() : NULL;
        if (job == NULL)
            return false;
        job->failed = !ds_fail_of(&job->failure, DS_CAUSE_DESCRIPTORS,
                                  "the server needs its file descriptors for a new job");
        flush_or_fall_back(job);
    }
    return true;
}

#include "server_glue/job_log.h"

#include "server_glue/connection.h"
#include "server_glue/unserved.h"

void log_job(struct job *job)
{
    /* A job none of whose ranks has called PMIx_Init had nothing to gain. */
    if (*server_options.log->destination == '\0' || job->rank_count == 0)
        return;
    struct rank_counts counts = count_ranks(job);
    count_unserved_ranks(job);
    log_record(server_options.log,
               &(struct record){
                   .nspace = job->nspace->nspace,
                   .host = pmix_globals.hostname,
                   .uid = job->uid,
                   .release = LIBPMIX_RELEASE,
                   .ranks = job->nspace->nprocs,
                   .local_ranks = job->local_size,
                   .attached = counts.attached,
                   .fallbacks = counts.fallbacks,
                   .unserved = job->unserved,
                   .segment_bytes = job->segment_bytes,
                   .replicas = job->replicas,
                   .registration = job->is_registered_directly ? "direct" : "hash",
                   .registration_reason = obstacle_of_registration(job),
                   .registration_ns = job->registration_ns,
                   .fence_ns = job->fence_ns,
               });
}

void publish_counts(struct job *job)
{
    struct rank_counts counts = count_ranks(job);
    job_put_number(job, TABLE_INDEX, INDEX_COUNTS, COUNT_OF_LOCAL_RANKS, job->local_size);
    job_put_number(job, TABLE_INDEX, INDEX_COUNTS, COUNT_OF_ATTACHED, counts.attached);
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++)
        job_put_number(job, TABLE_INDEX, INDEX_COUNTS, fallback_causes[cause].name,
                       counts.fallbacks[cause]);
}

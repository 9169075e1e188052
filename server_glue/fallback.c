#include "server_glue/fallback.h"

#include <sys/param.h>

#include "server_glue/connection.h"
#include "server_glue/unserved.h"

void give_up_segment(struct job *job, const struct ds_error *cause)
{
    if (job->state == JOB_GIVEN_UP)
        return;
    if (job_has_segment(job)) {
        /* Should memory run out here, hash would have had none for this data either. */
        gate_copy_job_data(&job->gate, job_segment(job));
        gate_copy_puts(&job->gate, job_segment(job), PMIX_RANK_UNDEF, PMIX_REMOTE);
        ds_writer_abandon(job->writer);
        job->writer = NULL;
    }
    job->state = JOB_GIVEN_UP;
    job->failure = *cause;
    examine_unserved_ranks(job);
    report_fallbacks(job);
}

void give_up_for_status(struct job *job, const char *doing, pmix_status_t status)
{
    struct ds_error error;
    ds_set_error(&error, DS_CAUSE_SYSTEM, "%s: %s", doing, PMIx_Error_string(status));
    give_up_segment(job, &error);
}

void flush_segment(struct job *job)
{
    if (!job_has_segment(job))
        return;
    struct ds_error error;
    if (!ds_writer_flush(job->writer, &error)) {
        give_up_segment(job, &error);
        return;
    }
    job->segment_bytes = MAX(job->segment_bytes, job_segment(job).header->used);
    while (ds_writer_replica(job->writer, job->replicas) != NULL)
        job->replicas++;
}

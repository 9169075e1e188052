#include "server_glue/fallback.h"

#include <sys/param.h>

#include "server_glue/connection.h"
#include "server_glue/deferred.h"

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

void give_up_segment(struct job *job, uint32_t cause, const char *text)
{
    if (!job->failed)
        ds_set_error_of(&job->failure, cause, "%s", text);
    job->failed = true;
    flush_or_fall_back(job);
}

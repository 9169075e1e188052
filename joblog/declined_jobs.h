/* The records of a server in which shmstore is enabled but does not run. They are made from public
 * types alone, so they need no build. libpmix makes the calls on one thread at a time. */
#ifndef JOBLOG_DECLINED_JOBS_H
#define JOBLOG_DECLINED_JOBS_H

#include "adapter/standard.h"
#include "joblog/record.h"

struct decline {
    int release;
    const char *libpmix; /* or NULL */
    uint32_t cause;      /* of fallback.h */
    const char *detail;
};

/* The texts are copied, and `log` must last. */
void start_declined_jobs(const struct job_log *log, const struct decline *decline);

/* For what the host has given to PMIx_server_init. */
void note_server_info(const pmix_info_t info[], size_t count);

void note_declined_job(const char *nspace, uint32_t local_ranks, const pmix_info_t info[],
                       size_t count);

/* libpmix does not say who has connected, so it counts for every job that is registered. */
void note_declined_connection(void);

/* Logs the job, or all for NULL, unless nobody has connected in its time. */
void end_declined_jobs(const char *nspace);

/* For a libpmix whose jobs cannot be seen: one record without a name or ranks stands for them. */
void log_unknown_job(void);

#endif

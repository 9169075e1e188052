/* Publishes job data. hash stays its owner: we publish what hash derived from the registration,
 * and file it where a client's hash would. */
#ifndef SERVER_GLUE_JOB_DATA_H
#define SERVER_GLUE_JOB_DATA_H

#include "server_glue/job.h"

void publish_job_data(struct job *job);

/* After hash has stored one more value, or with a NULL value deleted one. */
void publish_job_value(struct job *job, pmix_rank_t rank, const char *key,
                       const pmix_value_t *value);

#endif

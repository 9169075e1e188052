/* Publishes job data that hash holds, and files it where a rank's hash would. */
#ifndef SERVER_GLUE_JOB_DATA_H
#define SERVER_GLUE_JOB_DATA_H

#include "server_glue/job.h"

void publish_job_data(struct job *job);

/* For a new segment: what ranks have put before there was one. */
void publish_earlier_puts(struct job *job);

/* Publishes all but the data of each rank. */
void publish_common_data(struct job *job);

/* Returns false if the short reply cannot be had. */
bool update_short_reply(struct job *job);

/* These go before and after hash stores one more value, or with a NULL value deletes one. The
 * first returns false for lack of memory. */
bool prepare_for_job_value(struct job *job, const char *key, const pmix_value_t *value);
void publish_job_value(struct job *job, pmix_rank_t rank, const char *key,
                       const pmix_value_t *value);

/* After hash has taken an update that a host registered. */
void publish_job_values(struct job *job, const pmix_info_t info[], size_t count);

#endif

/* Publishes whole parts of the job data that hash holds. The common data is what hash sends every
 * rank of the job: all but the data of each rank. */
#ifndef SERVER_GLUE_JOB_DATA_H
#define SERVER_GLUE_JOB_DATA_H

#include "server_glue/job.h"

/* For the first reader: publishes all that the segment lacks, and makes one if need be. */
void publish_job(struct job *job);

/* This waits for the first reader, since a job that runs elsewhere seldom gets one. */
void publish_common_data(struct job *job);

void publish_rank_data(struct job *job, pmix_rank_t rank);

/* Both of these, for every rank. */
void publish_job_data(struct job *job);

/* It stays outdated if memory runs out. */
void update_short_reply(struct job *job);

#endif

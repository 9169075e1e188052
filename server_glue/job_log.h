/* The record of a job on this node: one line of JSON when it ends, and the same counts for
 * `shmstore ls` while it runs. */
#ifndef SERVER_GLUE_JOB_LOG_H
#define SERVER_GLUE_JOB_LOG_H

#include "server_glue/job.h"

/* Does nothing unless the parameter log is set. */
void log_job(struct job *job);

/* Puts the counts into the segment's row INDEX_COUNTS. */
void publish_counts(struct job *job);

#endif

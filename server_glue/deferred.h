/* Data that the server keeps in the segment only: other nodes' job data, if the job was registered
 * straight into the segment, and what their ranks have put. It is copied into hash when hash has to
 * answer for it. The functions return false for lack of memory. */
#ifndef SERVER_GLUE_DEFERRED_H
#define SERVER_GLUE_DEFERRED_H

#include "adapter/hash.h"
#include "server_glue/job.h"

/* From here on, hash lacks the data of every rank, and of every node but the one in that row,
 * which may be NO_ID. */
bool defer_job_data(struct job *job, uint32_t ranks, uint32_t own_node);

/* Answers a plain fetch of one key of a rank's job data, with no copy in hash. Returns false if the
 * fetch has to go to hash. */
bool fetch_deferred_value(struct job *job, const struct fetch *request);

/* These copy job data, once. */
bool copy_rank_data(struct job *job, pmix_rank_t rank);
bool copy_node_data(struct job *job, uint32_t row); /* or ALL_NODES */
bool copy_all_job_data(struct job *job);
bool copy_job_data_for(struct job *job, const struct fetch *request);

/* Copies what a remote rank has put, or with PMIX_RANK_UNDEF what all have. */
bool copy_remote_values(struct job *job, pmix_rank_t rank);

#endif

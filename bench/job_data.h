/* What a launcher tells its PMIx server about a job. */
#ifndef BENCH_JOB_DATA_H
#define BENCH_JOB_DATA_H

#include "bench/info_list.h"
#include "bench/job.h"

#define NODE_NAME_FORMAT "node%07u"

/* Describes the job as `job->registration` says. The caller then calls info_lists_free. */
struct info_list job_data_describe(const struct job *job, const char *folder);

/* These give the keys of one launcher, in its order and with its types. */
void job_data_add_prrte(struct info_list *list, const struct job *job, const char *folder);
void job_data_add_slurm(struct info_list *list, const struct job *job, const char *folder);

/* libpmix derives each rank's host name, node id, local rank and node rank from the two maps. */
void job_data_add_maps(struct info_list *list, const struct job *job);
void job_data_add_local_peers(struct info_list *list, const struct job *job, uint32_t node);

#endif

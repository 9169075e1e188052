/* What a launcher tells its PMIx server about a job. */
#ifndef BENCH_JOB_DATA_H
#define BENCH_JOB_DATA_H

#include <pmix.h>

#include "bench/job.h"

#define NODE_NAME_FORMAT "node%07u"

/* Returns an array of pmix_info_t. As under a real launcher, libpmix derives each rank's host name,
 * node id, local rank and node rank from the node and process maps in it. */
pmix_data_array_t job_data_describe(const struct job *job, const char *folder);

#endif

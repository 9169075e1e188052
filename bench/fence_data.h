/* Fence data as the servers of the other nodes would send it. */
#ifndef BENCH_FENCE_DATA_H
#define BENCH_FENCE_DATA_H

#include <pmix.h>

#include "bench/job.h"

struct fence_data {
    char *bytes;
    size_t size;
    size_t capacity;
};

/* For a job that a real launcher has named. */
void fence_data_set_nspace(const char *nspace);
/* Gathers this node's contribution and those of all other ranks below `ranks`. */
struct fence_data *fence_data_gather(const struct job *job, const char *local, size_t local_size,
                                     uint32_t ranks, uint32_t version);
/* Between these two calls, the other nodes' part of a fence of the whole job is kept ready. */
void fence_data_prepare(const struct job *job);
void fence_data_drop_prepared(void);
void fence_data_free(void *fence_data);

/* The answer to a direct modex for one rank. The caller frees its bytes. */
pmix_byte_object_t fence_data_of_rank(const struct job *job, pmix_rank_t rank);

#endif

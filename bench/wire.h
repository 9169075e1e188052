/* Fence data as the servers of the other nodes would send it. */
#ifndef BENCH_WIRE_H
#define BENCH_WIRE_H

#include "bench/job.h"

struct fence_data {
    char *bytes;
    size_t size;
    size_t capacity;
};

/* Gathers this node's contribution and those of all other ranks below `ranks`. */
struct fence_data *fence_data_gather(const struct job *job, const char *local, size_t local_size,
                                     uint32_t ranks, uint32_t version);
void fence_data_free(void *fence_data);

#endif

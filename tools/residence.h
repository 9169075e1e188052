/* On which NUMA nodes a segment's pages are. */
#ifndef TOOLS_RESIDENCE_H
#define TOOLS_RESIDENCE_H

#include "dstore/lookup.h"

enum {
    MAX_NUMA_NODES = 1024
};

struct residence {
    uint64_t pages[MAX_NUMA_NODES];
    uint64_t unknown; /* in memory, but the kernel does not say where */
};

/* Adds the pages that are in memory. It allocates none, moves none and swaps none in. */
void residence_add(struct residence *residence, int fd, struct ds_segment segment);

#endif

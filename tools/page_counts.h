/* On which NUMA nodes a segment's pages are. */
#ifndef TOOLS_PAGE_COUNTS_H
#define TOOLS_PAGE_COUNTS_H

#include "dstore/lookup.h"

enum {
    MAX_NUMA_NODES = 1024
};

struct page_counts {
    uint64_t on_node[MAX_NUMA_NODES];
    uint64_t unknown; /* in memory, but the kernel does not say where */
};

/* Adds the pages that are in memory. It allocates none, moves none and swaps none in. */
void count_pages_by_node(struct page_counts *page_counts, int fd, struct ds_segment segment);

#endif

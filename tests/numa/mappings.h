/* What this process can learn about the segments that it maps, without knowing their format. */
#ifndef TESTS_NUMA_MAPPINGS_H
#define TESTS_NUMA_MAPPINGS_H

#include <stddef.h>

enum {
    MAX_NODES = 4
};

/* Adds up, by NUMA node, every page that exists in a mapped segment. */
void count_segment_pages(unsigned pages[MAX_NODES]);

/* The inode of the mapped segment that holds these bytes, or 0 if none does. */
unsigned long segment_holding(const void *bytes, size_t size);

#endif

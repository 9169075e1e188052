/* Decides which NUMA node holds a copy of a segment, and puts its pages there. */
#ifndef DSTORE_PLACEMENT_H
#define DSTORE_PLACEMENT_H

#include <stddef.h>

struct hwloc_topology;

enum ds_numa {
    DS_NUMA_AUTO,
    DS_NUMA_REPLICATE,
    DS_NUMA_INTERLEAVE,
    DS_NUMA_NONE,
};

/* A home is a NUMA node's number, or one of these. */
enum {
    DS_HOME_ANYWHERE = -1,
    DS_HOME_INTERLEAVED = -2,
};

/* DS_NUMA_NONE if there is only one node to use or mbind is forbidden, otherwise `wanted`. */
enum ds_numa ds_numa_possible(enum ds_numa wanted, struct hwloc_topology *topology);

/* The home of the copy for a reader on `cpu`. The mode comes from ds_numa_possible. */
int ds_home_for_cpu(enum ds_numa mode, struct hwloc_topology *topology, int cpu);

/* Sets the policy for pages not yet allocated. A failure costs speed only, so none is reported. */
void ds_place(void *address, size_t size, int home);

#endif

/* Decides which NUMA node holds a replica of a segment, and puts its pages there. */
#ifndef DSTORE_PLACEMENT_H
#define DSTORE_PLACEMENT_H

#include <stddef.h>
#include <stdint.h>

struct hwloc_topology;

enum ds_numa {
    DS_NUMA_AUTO,
    DS_NUMA_REPLICATE,
    DS_NUMA_INTERLEAVE,
    DS_NUMA_NONE,
};

/* A budget for replicas by which further ones add little, and only where the cgroup has room. */
#define DS_BUDGET_AUTO (UINT64_MAX - 1)

/* These can stand in place of a NUMA node's number. */
enum {
    DS_NODE_ANY = -1,
    DS_NODE_INTERLEAVED = -2,
    DS_NODE_PRIVATE = -3, /* anywhere, and for the writer alone */
};

/* DS_NUMA_NONE if there is only one node to use or mbind is forbidden, otherwise `wanted`. */
enum ds_numa ds_numa_possible(enum ds_numa wanted, struct hwloc_topology *topology);

/* The NUMA node of the replica for a reader on `cpu`. The mode comes from ds_numa_possible. */
int ds_numa_node_for_cpu(enum ds_numa mode, struct hwloc_topology *topology, int cpu);

/* Sets the policy for pages not yet allocated. A failure costs speed only, so none is reported. */
void ds_place(void *address, size_t size, int numa_node);

#endif

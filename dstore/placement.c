#include "dstore/placement.h"

#include <hwloc.h>
#include <limits.h>
#include <numa.h>
#include <numaif.h>
#include <stdbool.h>

enum {
    MAX_NODES = 1024 /* the kernel's highest CONFIG_NODES_SHIFT */
};

struct node_set {
    unsigned long words[MAX_NODES / LONG_WIDTH];
};

/* The nodes that have memory and that our cpuset permits. libnuma's own call for this prints
 * its errors, and exits when it cannot allocate. */
static bool get_usable_nodes(struct node_set *set)
{
    return get_mempolicy(NULL, set->words, MAX_NODES + 1, NULL, MPOL_F_MEMS_ALLOWED) == 0;
}

static bool has_node(const struct node_set *set, int node)
{
    return set->words[node / LONG_WIDTH] >> node % LONG_WIDTH & 1;
}

enum ds_numa ds_numa_possible(enum ds_numa wanted, hwloc_topology_t topology)
{
    struct node_set usable;
    if (wanted == DS_NUMA_NONE || topology == NULL || !get_usable_nodes(&usable))
        return DS_NUMA_NONE;
    int count = 0;
    for (int node = 0; node < MAX_NODES; node++)
        count += has_node(&usable, node);
    return count > 1 && mbind(NULL, 0, MPOL_DEFAULT, NULL, 0, 0) == 0 ? wanted : DS_NUMA_NONE;
}

static int nearest_usable_node(int from, const struct node_set *usable)
{
    int nearest = DS_NODE_INTERLEAVED;
    for (int node = 0; node < MAX_NODES; node++)
        if (has_node(usable, node) &&
            (nearest < 0 || numa_distance(from, node) < numa_distance(from, nearest)))
            nearest = node;
    return nearest;
}

int ds_numa_node_for_cpu(enum ds_numa mode, hwloc_topology_t topology, int cpu)
{
    struct node_set usable;
    if (mode == DS_NUMA_NONE || !get_usable_nodes(&usable))
        return DS_NODE_ANY;
    if (mode == DS_NUMA_INTERLEAVE)
        return DS_NODE_INTERLEAVED;

    /* Where ordinary and high-bandwidth memory are both local, the ordinary one comes first. The
     * complete set also has a node that the cpuset denies, from which the distances count. */
    hwloc_obj_t processor = hwloc_get_pu_obj_by_os_index(topology, (unsigned)cpu);
    int node = processor != NULL ? hwloc_bitmap_first(processor->complete_nodeset) : -1;
    if (node < 0 || node >= MAX_NODES)
        return DS_NODE_INTERLEAVED;
    return has_node(&usable, node) ? node : nearest_usable_node(node, &usable);
}

/* A shared file has a policy of its own, which mremap does not extend. mbind would not either,
 * since it skips a mapping that already has the policy. */
static void replace_policy(void *address, size_t size, int mode, const struct node_set *nodes)
{
    mbind(address, size, MPOL_DEFAULT, NULL, 0, 0);
    mbind(address, size, mode, nodes->words, MAX_NODES + 1, 0);
}

void ds_place(void *address, size_t size, int numa_node)
{
    struct node_set nodes = {{0}};
    if (numa_node >= 0) {
        /* Preferred, not bound: a full node must not bring the out-of-memory killer. */
        nodes.words[numa_node / LONG_WIDTH] = 1UL << numa_node % LONG_WIDTH;
        replace_policy(address, size, MPOL_PREFERRED, &nodes);
    } else if (numa_node == DS_NODE_INTERLEAVED && get_usable_nodes(&nodes)) {
        replace_policy(address, size, MPOL_INTERLEAVE, &nodes);
    }
}

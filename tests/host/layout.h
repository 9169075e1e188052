/* The ways to spread a job's ranks over its nodes. Each gives every node at least one rank. */
#ifndef TESTS_HOST_LAYOUT_H
#define TESTS_HOST_LAYOUT_H

#include <stdint.h>

enum layout {
    LAYOUT_BLOCK, /* Ranks fill node 0, then node 1, and so on. */
    LAYOUT_ROUND_ROBIN,
    LAYOUT_UNEVEN,   /* Node 0 has one rank, and the last node has the rest of its share. */
    LAYOUT_SCATTERED /* There is no pattern, and rank 0 is on the last node. */
};

/* Exits if no layout has that name. */
enum layout layout_named(const char *name);

/* The job has as many nodes as its block layout would fill. */
uint32_t layout_node_of(enum layout layout, uint32_t size, uint32_t ranks_per_node, uint32_t rank);

#endif

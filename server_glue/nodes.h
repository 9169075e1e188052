/* The nodes of a job: which row each has, and their values. */
#ifndef SERVER_GLUE_NODES_H
#define SERVER_GLUE_NODES_H

#include "server_glue/job.h"

struct node_name {
    const char *hostname; /* or NULL */
    uint32_t id;          /* or NO_ID */
};

/* Returns false for an array that only hash can make sense of. */
bool read_node_name(const pmix_info_t *infos, size_t count, struct node_name *name);

/* Finds the node, or adds it, and returns its row in TABLE_NODE. Two names are two nodes, whatever
 * their ids. An id stays with the first node that had it. */
uint32_t node_row(struct job *job, struct node_name name);

/* Returns false unless one row has all of that name already. */
bool find_known_node(const struct job *job, struct node_name name, uint32_t *row);

/* Leaves out what names the node. */
void put_node_values(struct job *job, uint32_t row, const pmix_info_t *infos, size_t count);

/* For an array that stands for a whole node, as hash lists it. `is_own` says that this node's name
 * leads to it. Its id may then be a lone key, which the host can change. */
void publish_node(struct job *job, const pmix_info_t *infos, size_t count, bool is_own);

/* Tells the ranks that their copies of the nodes may be outdated. */
void advance_node_revision(struct job *job);

#endif

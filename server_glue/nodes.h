/* The nodes of a job: which row each has, and their values. */
#ifndef SERVER_GLUE_NODES_H
#define SERVER_GLUE_NODES_H

#include "adapter/libpmix.h"

#include "adapter/hostname.h"
#include "server_glue/job.h"

struct node_name {
    const char *hostname; /* or NULL */
    uint32_t id;          /* or NO_ID */
};

/* Returns false for an array that only hash can make sense of. */
bool read_node_name(const pmix_info_t *infos, size_t count, struct node_name *name);

/* Finds the node that an array of that name describes, or adds it, and returns its row in
 * TABLE_NODE. A domain counts as it does in hash. Otherwise two names are two nodes, whatever their
 * ids. An id stays with the first node that had it. */
uint32_t node_row(struct job *job, struct node_name name);

/* NULL for a node that has only an id. It is valid until the next put. */
const char *hostname_in_row(const struct job *job, uint32_t row);

/* Returns the name of the node that `given` leads to, or else the name that hash would give a new
 * one. It lies in `room`. */
const char *resolve_hostname(const struct job *job, const char *given, struct hostname *room);

/* These are about the node that the server's host name leads to, and which has the lone keys. The
 * second adds it if need be, and the third takes a name as hash lists it. */
bool find_own_node(const struct job *job, uint32_t *row);
uint32_t own_node_row(struct job *job);
bool is_own_hostname(const struct job *job, const char *hostname);

/* Returns false unless one row has all of that name already. */
bool find_known_node(const struct job *job, struct node_name name, uint32_t *row);

/* If the pair is a list of aliases, they lead to the node from now on. */
void index_aliases(struct job *job, uint32_t row, const char *key, const pmix_value_t *value);

/* Both index the aliases. The second leaves out what names the node. */
void put_node_value(struct job *job, uint32_t row, const char *key, const pmix_value_t *value);
void put_node_values(struct job *job, uint32_t row, const pmix_info_t *infos, size_t count);

/* For an array that stands for a whole node, as hash lists it. `is_own` says that this node's name
 * leads to it. Its id may then be a lone key, which the host can change. */
void publish_node(struct job *job, const pmix_info_t *infos, size_t count, bool is_own);

/* Tells the ranks that their copies of the nodes may be outdated. */
void advance_node_revision(struct job *job);

#endif

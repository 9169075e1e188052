/* Sorts what hash sends every client into the tables of the job, session, apps and nodes. */
#ifndef SERVER_GLUE_REALMS_H
#define SERVER_GLUE_REALMS_H

#include "server_glue/job.h"

void publish_realms(struct job *job, pmix_list_t *pairs);

/* Returns false, and does nothing, where read_node_name does. */
bool publish_node(struct job *job, const pmix_info_t *infos, size_t count);

struct node_name {
    const char *hostname; /* or NULL */
    uint32_t id;          /* or NO_ID */
};

/* Returns false for an array that only hash can make sense of. */
bool read_node_name(const pmix_info_t *infos, size_t count, struct node_name *name);

/* Finds the node as hash does, or adds it. Returns its row in TABLE_NODE. */
uint32_t node_row(struct job *job, struct node_name name);

#endif

/* Gets the node's topology from the server, so that the rank need not discover the hardware.
 * Calls must not overlap. */
#ifndef CLIENT_GLUE_TOPOLOGY_H
#define CLIENT_GLUE_TOPOLOGY_H

#include <pmix.h>

#include "dstore/error.h"

/* Call it first, on the thread of PMIx_Init. */
void prepare_topology(void);

/* Gives the XML of what this process would discover, for free(). Returns NULL if that is not
 * certain. */
char *fetch_topology(struct ds_error *error);

/* Call it before a topology is stored, as libpmix does with the one that it has just set up. */
void complete_topology(pmix_topology_t *stored);

/* Whether libpmix has set up its own. */
bool libpmix_has_topology(void);

#endif

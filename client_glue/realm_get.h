/* What PMIx_Get does with a key of a node, an app or a session before it fetches. */
#ifndef CLIENT_GLUE_REALM_GET_H
#define CLIENT_GLUE_REALM_GET_H

#include "client_glue/lookup.h"

/* It rewrites the request. The result may lie in `made_up`. */
enum outcome look_up_as_get(struct request *request, struct result *result, pmix_value_t *made_up);

/* A shortcut for the commonest of these: a node's key, the wildcard rank, and no directive that
 * selects anything. If it gives false, look_up_as_get decides. */
DS_INLINE bool find_on_own_node(const struct request *request, struct result *result)
{
    /* Relaxed: whoever finds the row first, it is the same. No row has the number NO_ID. */
    uint32_t row = atomic_load_explicit(&request->job->node_row, memory_order_relaxed);
    result->private = NULL;
    return request->key.kind == REALM_NODE && request->rank == PMIX_RANK_WILDCARD &&
           ds_find_value(request->segment, TABLE_NODE, row, request->key, &result->published) ==
               DS_FOUND;
}

#endif

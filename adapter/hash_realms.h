/* Copies nodes, apps and sessions from a segment into hash, in a rank or in a server. */
#ifndef ADAPTER_HASH_REALMS_H
#define ADAPTER_HASH_REALMS_H

#include "adapter/hash.h"
#include "adapter/schema.h"
#include "dstore/walk.h"

#define ALL_NODES UINT32_MAX

/* Whether hash looks at a node for this fetch. Then *row is that node's, or ALL_NODES. */
bool fetch_reads_nodes(struct ds_segment segment, const struct fetch *request, uint32_t *row);

bool copy_node_to_hash(struct ds_segment segment, const char *nspace, uint32_t row);
bool copy_apps_and_session_to_hash(struct ds_segment segment, const char *nspace);

static inline uint32_t node_count(struct ds_segment segment)
{
    uint32_t limit = ds_row_limit(segment, TABLE_INDEX);
    return limit > INDEX_FIRST_NODE ? limit - INDEX_FIRST_NODE : 0;
}

#endif

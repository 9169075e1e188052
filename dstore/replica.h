/* One replica of a generation: a memfd, and the writer's mapping of it. While a segment has no
 * readers, its one replica is private memory instead. */
#ifndef DSTORE_REPLICA_H
#define DSTORE_REPLICA_H

#include <stdint.h>

#include "dstore/error.h"

#define DS_MAX_REPLICAS 64

struct ds_replica {
    int fd; /* -1 if it is private */
    int numa_node;
    char *base;
    uint64_t size;
};

/* The replica has no size until it is resized. It is private for DS_NODE_PRIVATE. */
bool ds_replica_create(struct ds_replica *replica, int numa_node, struct ds_error *error);

/* Only before sealing. The mapping may move. */
bool ds_replica_resize(struct ds_replica *replica, uint64_t size, struct ds_error *error);

/* From here on the size is fixed, and only the mapping at `base` can write. */
bool ds_replica_seal(struct ds_replica *replica, struct ds_error *error);

void ds_replica_destroy(struct ds_replica *replica);

#endif

/* The plugin in a PMIx server. */
#ifndef SERVER_GLUE_SERVER_H
#define SERVER_GLUE_SERVER_H

#include <stdbool.h>
#include <stdint.h>

#include "dstore/placement.h"

struct server_options {
    enum ds_numa numa;
    uint64_t replica_budget;
    uint64_t max_size;
    uint64_t ring_from;
};

/* If it cannot serve, it says why, and sends its ranks to hash. */
void server_start(const struct server_options *options);
void server_stop(void);

#endif

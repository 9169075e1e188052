/* The plugin's parameters, PMIX_MCA_gds_shmstore_NAME. One table serves registration, parsing and
 * `shmstore check`. */
#ifndef PLUGIN_PARAMETERS_H
#define PLUGIN_PARAMETERS_H

#include <stdbool.h>
#include <stdint.h>

#include "dstore/placement.h"

enum ring_use {
    RING_AUTO,
    RING_ON,
    RING_OFF,
};

struct settings {
    bool direct_get;
    enum ds_numa numa;
    uint64_t replica_budget;
    uint64_t max_size;
    enum ring_use io_uring;
};

struct parameter {
    const char *name;
    const char *fallback; /* the default */
    const char *expected; /* completes "it must be" */
    const char *help;
    bool for_server; /* or else for ranks */
    /* Leaves the settings alone if the text is not valid. */
    bool (*parse)(const char *text, struct settings *settings);
};

enum {
    PARAMETER_COUNT = 5
};

extern const struct parameter parameters[PARAMETER_COUNT];

#endif

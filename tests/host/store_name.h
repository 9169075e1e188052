/* Which store a rank has agreed on with its server. */
#ifndef TESTS_HOST_STORE_NAME_H
#define TESTS_HOST_STORE_NAME_H

#include "src/include/pmix_config.h"

#include "src/client/pmix_client_ops.h"
#include "src/mca/gds/gds.h"

#include "tests/host/segment.h"

/* A rank that reads a segment may have renamed its store to hash. */
static inline const char *store_name(void)
{
    return maps_a_segment() ? "shmstore" : pmix_client_globals.myserver->nptr->compat.gds->name;
}

#endif

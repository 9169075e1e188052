/* libpmix's internal headers, and the ways in which its releases differ. */
#ifndef ADAPTER_LIBPMIX_H
#define ADAPTER_LIBPMIX_H

#include <pmix_version.h>

#define LIBPMIX_SERIES (PMIX_VERSION_MAJOR * 100 + PMIX_VERSION_MINOR)
#define LIBPMIX_RELEASE (LIBPMIX_SERIES * 100 + PMIX_VERSION_RELEASE)

#if (LIBPMIX_SERIES != 402 && LIBPMIX_SERIES != 500 && LIBPMIX_SERIES != 601 &&                    \
     LIBPMIX_SERIES != 700) ||                                                                     \
    LIBPMIX_RELEASE < 40202
#error "unsupported PMIx: shmstore builds against OpenPMIx 4.2 (from 4.2.2), 5.0, 6.1 and 7.0"
#endif

#include "src/include/pmix_config.h"

#include <pmix.h>

#include "src/client/pmix_client_ops.h"
#include "src/include/pmix_globals.h"
#include "src/mca/gds/base/base.h"

#if LIBPMIX_SERIES >= 500
/* Inline functions read this. 4.2 lacks it, and must be able to load us so that we can decline. */
#pragma weak pmix_output_info
#endif

enum {
    /* PMIx_Get looks up a rank's node or app and asks for that. On 4.2 it asks for the rank. */
    GET_RESOLVES_RANKS = LIBPMIX_SERIES >= 500,
    /* PMIx_Get gives a compressed string back as a plain one. */
    GET_EXPANDS_STRINGS = LIBPMIX_SERIES < 500,
    /* Of two values for one key of a session, a client finds the first. */
    FIRST_SESSION_VALUE_WINS = LIBPMIX_SERIES < 700,
    /* What an optional get gives for a key that a known node lacks. */
    STATUS_OF_NODE_MISS =
        LIBPMIX_SERIES >= 601 ? PMIX_ERR_DATA_VALUE_NOT_FOUND : PMIX_ERR_NOT_FOUND,
};

#if LIBPMIX_SERIES >= 700
#define LIBPMIX_COMPONENT_STAMP PMIX_MCA_BASE_VERSION(gds)
#else
#define LIBPMIX_COMPONENT_STAMP PMIX_GDS_BASE_VERSION_1_0_0
#endif

/* Gives the scope whose values `scope` deletes, or PMIX_SCOPE_UNDEF if it is an ordinary one. */
static inline pmix_scope_t deleted_scope(pmix_scope_t scope)
{
    switch (scope) {
#if LIBPMIX_SERIES >= 700
    case PMIX_DEL_LOCAL:
        return PMIX_LOCAL;
    case PMIX_DEL_REMOTE:
        return PMIX_REMOTE;
    case PMIX_DEL_GLOBAL:
        return PMIX_GLOBAL;
    case PMIX_DEL_INTERNAL:
        return PMIX_INTERNAL;
#endif
    default:
        return PMIX_SCOPE_UNDEF;
    }
}

#endif

/* libpmix's internal headers, and the ways in which its releases differ. */
#ifndef ADAPTER_LIBPMIX_H
#define ADAPTER_LIBPMIX_H

#include <pmix_version.h>

#include "adapter/names.h"

#define LIBPMIX_SERIES (PMIX_VERSION_MAJOR * 100 + PMIX_VERSION_MINOR)
#define LIBPMIX_RELEASE (LIBPMIX_SERIES * 100 + PMIX_VERSION_RELEASE)

#if (LIBPMIX_SERIES != 402 && LIBPMIX_SERIES != 500 && LIBPMIX_SERIES != 600 &&                    \
     LIBPMIX_SERIES != 601 && LIBPMIX_SERIES != 700) ||                                            \
    LIBPMIX_RELEASE < OLDEST_RELEASE
#error "unsupported PMIx: shmstore builds against OpenPMIx 4.2 (from 4.2.2), 5.0, 6.0, 6.1 and 7.0"
#endif

#include "src/include/pmix_config.h"

#include <pmix.h>

#include "src/client/pmix_client_ops.h"
#include "src/include/pmix_globals.h"
#include "src/mca/base/pmix_base.h"
#include "src/mca/gds/base/base.h"

/* hash cuts the domain off a node's name and keeps the whole as an alias, or the other way round
 * with keep_fqdn_hostnames. A rank's PMIX_HOSTNAME is then its node's, and not the map's. */
#define HASH_SHORTENS_HOSTNAMES (LIBPMIX_RELEASE >= 50009 && LIBPMIX_SERIES != 600)

enum {
    /* PMIx_Get looks up a rank's node or app and asks for that. On 4.2 it asks for the rank. */
    GET_RESOLVES_RANKS = LIBPMIX_SERIES >= 500,
    /* 5.0.0 and 5.0.1 do that for some keys and not for others, which we leave to them. */
    GET_RESOLVES_SOME_RANKS = LIBPMIX_SERIES == 500 && LIBPMIX_RELEASE < 50002,
    /* A get with the scope PMIX_GLOBAL finds what a get without a scope does. */
    GLOBAL_SCOPE_FINDS_ALL = LIBPMIX_RELEASE >= 50002,
    /* With PMIX_GET_STATIC_VALUES, PMIx_Get fills in the caller's value. Others allocate one. */
    GET_FILLS_STATIC_VALUES = LIBPMIX_RELEASE >= 50011 && LIBPMIX_SERIES != 600,
    /* A fetch gives a qualified value in an array with its qualifiers. hash does that on 6.0.0
     * too, but there PMIx_Get would hand the array on to the program. */
    FETCH_WRAPS_QUALIFIED = LIBPMIX_SERIES >= 601,
    /* What hash derives from a job's maps yields to what the host gave for a rank. Before 7, the
     * host name wins, and the other keys are derived only if the host gave no rank any data. */
    DERIVED_KEYS_YIELD = LIBPMIX_SERIES >= 700,
    /* hash takes a value in a job's array as if it came by itself. Others keep it apart. */
    JOB_ARRAY_HOLDS_LONE_KEYS = LIBPMIX_SERIES >= 700,
    /* PMIx_Get gives a compressed string back as a plain one. */
    GET_EXPANDS_STRINGS = LIBPMIX_SERIES < 500,
    /* Of two values for one key of a session, a client finds the first. */
    FIRST_SESSION_VALUE_WINS = LIBPMIX_SERIES < 700,
    /* libpmix's own shared store opens a job's files before a rank connects, and is given every put
     * as it arrives. Later ones ask for the job's data when the first rank connects. */
    SHARED_STORES_ARE_DSTORE = LIBPMIX_SERIES < 500,
    /* A fence's data goes to the ranks' store. In between, it goes to hash in any case. */
    SHARED_STORES_TAKE_FENCES = LIBPMIX_RELEASE < 50003 || LIBPMIX_SERIES >= 700,
    /* A get's request is still read after its owner has been woken, and may have freed it. */
    GET_USES_FREED_REQUEST = LIBPMIX_SERIES >= 500 && LIBPMIX_SERIES < 700,
    /* A get about a rank that another get waits for is queued, but also ended at once. */
    GET_ENDS_WHEN_QUEUED = LIBPMIX_SERIES == 500 && LIBPMIX_RELEASE < 50004,
    /* What an optional get gives for a key that a known node lacks. */
    STATUS_OF_NODE_MISS =
        LIBPMIX_SERIES >= 600 ? PMIX_ERR_DATA_VALUE_NOT_FOUND : PMIX_ERR_NOT_FOUND,
};

#if LIBPMIX_SERIES < 700
#define PMIX_DEL_REMOTE PMIX_SCOPE_UNDEF /* for code that only a deletion reaches */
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

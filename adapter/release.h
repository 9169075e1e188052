/* The ways in which the releases of PMIx differ. A release is a number, such as 50007 for 5.0.7.
 * This needs no libpmix. */
#ifndef ADAPTER_RELEASE_H
#define ADAPTER_RELEASE_H

#include <stdbool.h>
#include <stdint.h>

#define OLDEST_RANK_RELEASE 30200
#define OLDEST_SERVER_RELEASE 40202

#define RELEASE_FORMAT "%d.%d.%d"
#define RELEASE_PARTS(number) (number) / 10000, (number) / 100 % 100, (number) % 100

struct release {
    int number;       /* zero if the text had none */
    bool is_snapshot; /* as in "5.0.7a1", which may lack what 5.0.7 has */
};

/* For "OpenPMIx 4.2.2rc2 (PMIx Standard: 4.2, ...)" as well as for a bare "3.2.5a1". */
struct release parse_release(const char *text);

/* A peer that has not told a part has 255 for it. Gives zero for such a one. */
static inline int release_of(int major, int minor, int patch)
{
    return major < 100 && minor < 100 && patch < 100 ? major * 10000 + minor * 100 + patch : 0;
}

/* That of this process's libpmix. A file that has included libpmix.h knows it as a constant. */
extern int libpmix_release __attribute__((visibility("hidden")));
#ifndef LIBPMIX_RELEASE
#define LIBPMIX_RELEASE libpmix_release
#endif
#define LIBPMIX_SERIES (LIBPMIX_RELEASE / 100)

/* Earlier ones open plugins under OLD_PLUGIN_FILE, register a parameter with ten arguments, and
 * take PATH_VARIABLE for their whole search path. */
#define FIRST_RELEASE_WITH_PROJECTS 40201

/* Unless PMIX_MCA_gds is set, a rank opens only the stores that PMIX_GDS_MODULE names. */
#define LAST_RELEASE_THAT_OPENS_ONLY_OFFERS 40000

/* What PMIx_Get does. */

/* It looks up a rank's node or app and asks for that. On 4.2 it asks for the rank. */
#define GET_RESOLVES_RANKS (LIBPMIX_RELEASE >= 50000)
/* These releases do that for some keys and not for others, which we leave to them. */
#define GET_RESOLVES_SOME_RANKS                                                                    \
    ((LIBPMIX_RELEASE >= 40103 && LIBPMIX_RELEASE < 40202) ||                                      \
     (LIBPMIX_RELEASE >= 50000 && LIBPMIX_RELEASE < 50002))
/* It finds by a group's name and rank the process that they stand for. */
#define GET_RESOLVES_GROUPS (LIBPMIX_RELEASE >= 50000)
/* With the scope PMIX_GLOBAL it finds what it does without a scope. */
#define GLOBAL_SCOPE_FINDS_ALL (LIBPMIX_RELEASE >= 50007)
/* With PMIX_GET_STATIC_VALUES it fills in the caller's value. Others allocate one. */
#define GET_FILLS_STATIC_VALUES (LIBPMIX_RELEASE >= 50011 && LIBPMIX_SERIES != 600)
/* It gives a compressed string back as a plain one. */
#define GET_EXPANDS_STRINGS (LIBPMIX_RELEASE < 50000)
/* It still reads its request after the owner has been woken, who may have freed it. */
#define GET_USES_FREED_REQUEST (LIBPMIX_RELEASE >= 50000 && LIBPMIX_RELEASE < 70000)
/* If another get waits for the same rank, it is queued, but also ended at once. */
#define GET_ENDS_WHEN_QUEUED (LIBPMIX_RELEASE >= 50000 && LIBPMIX_RELEASE < 50004)
/* What an optional one gives for a key that a known node lacks. */
#define STATUS_OF_NODE_MISS                                                                        \
    (LIBPMIX_RELEASE >= 60000 ? PMIX_ERR_DATA_VALUE_NOT_FOUND : PMIX_ERR_NOT_FOUND)

/* What hash does. */

/* It files a lone key under its node, app or session. Earlier ones keep such keys among the job's
 * values, and their server sends a session's values in the same way. */
#define FIRST_RELEASE_WITH_SESSIONS 40200
#define HASH_FILES_KEYS_BY_REALM (LIBPMIX_RELEASE >= FIRST_RELEASE_WITH_SESSIONS)
/* It has a realm for every key that a server's hash has one for. */
#define HASH_KNOWS_ALL_REALM_KEYS (LIBPMIX_RELEASE >= OLDEST_SERVER_RELEASE)
#define HASH_KNOWS_QUALIFIERS (LIBPMIX_RELEASE >= 40200)
/* It holds on to the pair that it is given, and does not copy it. */
#define HASH_KEEPS_STORED_PAIR (LIBPMIX_RELEASE < 40200)
/* It takes a node's or an app's array apart also outside a job's packed data. */
#define HASH_STORES_ARRAYS (LIBPMIX_RELEASE >= 40000)
/* A fetch for one rank reads that rank's data, also if the key is a node's or an app's. */
#define FETCH_OF_RANK_SKIPS_REALMS (LIBPMIX_RELEASE >= 40000)
#define FIRST_RELEASE_WITH_PEER_IN_FETCH 50007
#define FETCH_HAS_PEER (LIBPMIX_RELEASE >= FIRST_RELEASE_WITH_PEER_IN_FETCH)
/* Its module has functions for updates, a fetch names its realm, and a put can delete. */
#define HASH_TAKES_UPDATES (LIBPMIX_RELEASE >= 70000)
/* A fetch gives a qualified value in an array with its qualifiers. hash does that on 6.0.0 too, but
 * there PMIx_Get would hand the array on to the program. */
#define FETCH_WRAPS_QUALIFIED (LIBPMIX_RELEASE >= 60100)
/* It cuts the domain off a node's name and keeps the whole as an alias, or the other way round with
 * keep_fqdn_hostnames. A rank's PMIX_HOSTNAME is then its node's, and not the map's. */
#define HASH_SHORTENS_HOSTNAMES (LIBPMIX_RELEASE >= 50009 && LIBPMIX_SERIES != 600)
/* What it derives from a job's maps yields to what the host gave for a rank. Before 7, the host
 * name wins, and the other keys are derived only if the host gave no rank any data. */
#define DERIVED_KEYS_YIELD (LIBPMIX_RELEASE >= 70000)
/* It takes a value in a job's array as if it came by itself. Others keep it apart. */
#define JOB_ARRAY_HOLDS_LONE_KEYS (LIBPMIX_RELEASE >= 70000)
/* Of two values for one key of a session, a client finds the first. */
#define FIRST_SESSION_VALUE_WINS (LIBPMIX_RELEASE < 70000)

/* What libpmix's own shared store does in a server. */

/* It opens a job's files before a rank connects, and is given every put as it arrives. Later ones
 * ask for the job's data when the first rank connects. */
#define SHARED_STORES_ARE_DSTORE (LIBPMIX_RELEASE < 50000)
/* It is given a fence's data. In between, that goes to hash in any case. */
#define SHARED_STORES_TAKE_FENCES (LIBPMIX_RELEASE < 50003 || LIBPMIX_RELEASE >= 70000)

/* Where the private structs have what a rank needs, in bytes. */

struct release_layout {
    int first, last;  /* the releases whose headers have been compared with this */
    uint16_t object;  /* the size of pmix_object_t */
    uint16_t globals; /* the size of pmix_globals, which has the next four */
    uint16_t mypeer, hostname, appnum, evbase;
    uint16_t nspace; /* the size of pmix_namespace_t, which has the next */
    uint16_t compat;
    uint16_t callback; /* the size of pmix_cb_t, if GET_USES_FREED_REQUEST */
};

/* A later release of a known series gets the layout of the last one before it. Returns NULL for any
 * other that is unknown. */
const struct release_layout *layout_of(int release);

#define OBJECT_STARTS_WITH_LOCK (LIBPMIX_RELEASE >= 40103 && LIBPMIX_RELEASE < 70000)
#define LIST_ITEM_AFTER_OBJECT (LIBPMIX_RELEASE < 70000 ? 24 : 16)
#define NODEID_AFTER_APPNUM 8
#define SESSIONID_AFTER_APPNUM 12 /* if HASH_FILES_KEYS_BY_REALM */
#define PEER_HAS_GDS (LIBPMIX_RELEASE >= 70000)
#define PEER_GDS_AFTER_OBJECT 8
#define PEER_TYPE_AFTER_OBJECT (PEER_HAS_GDS ? 24 : 16)
#define COMPAT_BFROPS 8
#define COMPAT_GDS (LIBPMIX_RELEASE < 40000 ? 32 : 24)
#define CLIENT_PENDING_REQUESTS 16
#define FIRST_RELEASE_WITH_FRAMEWORK_VERSION 70000
#define FRAMEWORK_VERSION 16
#define FRAMEWORK_VERBOSE (LIBPMIX_RELEASE >= FIRST_RELEASE_WITH_FRAMEWORK_VERSION ? 80 : 72)
#define FRAMEWORK_COMPONENTS (FRAMEWORK_VERBOSE + 8)
#define ACTIVE_MODULE_AFTER_ITEM 8
#define ACTIVE_COMPONENT_AFTER_ITEM 16
#define SYSCONFDIR_AMONG_FOLDERS 7 /* not in bytes: pmix_pinstall_dirs is a row of strings */
#define BFROPS_PACK 24
#define BFROPS_UNPACK 32
#define BFROPS_TYPE_NAME (LIBPMIX_RELEASE < 40101 ? 104 : 96)
#define DECOMPRESS_STRING (LIBPMIX_RELEASE < 40000 ? 56 : LIBPMIX_RELEASE < 40203 ? 40 : 48)
/* In pmix_cb_t, each from a neighbour, since libevent's struct comes before them. */
#define CALLBACK_REQUEST_BEFORE_END 32
#define CALLBACK_REQUEST_AFTER_KVS 8
#define CALLBACK_FUNCTION_BEFORE_KVS 120 /* these two if GET_ENDS_WHEN_QUEUED */
#define CALLBACK_CHECKED_BEFORE_FUNCTION(buffer_size) (16 + (buffer_size))

#endif

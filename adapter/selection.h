/* Which stores the user or a server has asked for. This needs no libpmix. */
#ifndef ADAPTER_SELECTION_H
#define ADAPTER_SELECTION_H

#include <stdbool.h>

/* More than any built-in store bids. */
#define WINNING_BID 200
/* Less than any does. */
#define LOSING_BID 0

/* How the PMIX_GDS_MODULE of a server that offers segments ends. It cannot name shmstore, because
 * PMIx 3 would try to load that and warn. libpmix ignores the last comma, and never writes one. */
#define OFFER_OF_SHMSTORE "hash,"

bool is_offer_of_shmstore(const char *list);

/* For a list such as "shmstore,hash". NULL, and an exclusion such as "^hash", name nothing. */
bool names_shmstore(const char *list);

/* Whether libpmix opens the store under that value of the parameter gds. */
bool selects_store(const char *list, const char *name);

struct exclusion {
    char text[sizeof("^ds12,ds21,shmem,shmem2,shmem3")];
};

/* A process fails if its parameter gds names a plugin that it lacks. This value selects shmstore
 * where it is installed, hash in any case, and those other stores that `list` selects. */
struct exclusion with_shmstore_and_hash(const char *list);

/* For "NAME=VALUE" in an environment. Returns NULL if it has another name. */
const char *variable_value(const char *variable, const char *name);

/* Whether a PMIx server has started this process, which may be a server in its turn. */
bool started_as_rank(void);

/* Why this rank's job was registered through hash, or NULL. */
const char *registration_obstacle(void);

/* ADDRESS_VARIABLE, or NULL unless this process's own server has set it. */
const char *offered_address(void);

#endif

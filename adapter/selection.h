/* Which stores the user or a server has asked for. This needs no libpmix. */
#ifndef ADAPTER_SELECTION_H
#define ADAPTER_SELECTION_H

#include <stdbool.h>

/* More than any built-in store bids. */
#define WINNING_BID 200

/* The PMIX_GDS_MODULE of a server that offers segments. It cannot name shmstore, because PMIx 3
 * would try to load that and warn. libpmix ignores the last comma, and never writes one itself. */
#define OFFER_OF_SHMSTORE "hash,"

bool is_offer_of_shmstore(const char *list);

/* For a list such as "shmstore,hash". NULL, and an exclusion such as "^hash", name nothing. */
bool names_shmstore(const char *list);

/* Whether libpmix opens hash under that value of the parameter gds. */
bool selects_hash(const char *list);

/* Whether a PMIx server has started this process, which may be a server in its turn. */
bool started_as_rank(void);

/* ADDRESS_VARIABLE, or NULL unless this process's own server has set it. */
const char *offered_address(void);

#endif

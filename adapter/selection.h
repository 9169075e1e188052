/* Which stores the user, a server or a client has asked for. */
#ifndef ADAPTER_SELECTION_H
#define ADAPTER_SELECTION_H

#include "adapter/libpmix.h"

/* More than any built-in store bids. */
#define WINNING_BID 200

/* For a list such as "shmstore,hash". NULL, and an exclusion such as "^hash", name nothing. */
bool names_shmstore(const char *list);

/* For the directives of assign_module. */
bool asks_for_shmstore(const pmix_info_t info[], size_t count);

/* SCHEMA_ADDRESS_VARIABLE, or NULL unless this process's own server has set it. */
const char *offered_address(void);

/* These two are safe with a libpmix of any release. */
bool shmstore_is_selected(void);
bool hash_is_selected(void);

#endif

/* Which store a rank has chosen. It names the store when it connects, but libpmix passes that on
 * without the peer, and asks for the peer's job data only later, among those of other peers. */
#ifndef ADAPTER_PEER_CHOICE_H
#define ADAPTER_PEER_CHOICE_H

#include "adapter/builtin_stores.h"

/* With neither, it is hash. */
struct peer_choice {
    bool shmstore;
    builtin_set builtin;
};

/* For assign_module. It does nothing unless a rank is just connecting. */
void note_peer_choice(pmix_info_t info[], size_t count);

/* Gives it once. A peer that asks for its job data again has fallen back to hash. */
struct peer_choice take_peer_choice(const pmix_peer_t *peer);

void forget_peer_choices(void);

#endif

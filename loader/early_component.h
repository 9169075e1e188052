/* Up to LAST_RELEASE_THAT_OPENS_ONLY_OFFERS, a rank opens only the stores that its server offers.
 * A server cannot offer shmstore, since a rank that lacks it would complain. So the loader is also
 * a component of pcompress, which libpmix opens earlier, and there has it open every store. */
#ifndef LOADER_EARLY_COMPONENT_H
#define LOADER_EARLY_COMPONENT_H

#include "loader/caller.h"

/* Once libpmix has found the loader among the stores, this selects what it would have selected. */
void restore_offered_stores(const struct caller *caller);

#endif

/* Tells whether the libpmix in this process is the one that we were built for. Its structs change
 * from release to release and with its configuration, and libpmix's own check does not notice. */
#ifndef ADAPTER_RELEASE_H
#define ADAPTER_RELEASE_H

#include "adapter/libpmix.h"
#include "dstore/error.h"

bool release_matches(struct ds_error *error);

#endif

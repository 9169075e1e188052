/* Tells whether the libpmix in this process is the one that we were built for. Its structs change
 * from release to release and with its configuration, and libpmix's own check does not notice. */
#ifndef ADAPTER_BUILD_MATCH_H
#define ADAPTER_BUILD_MATCH_H

#include "adapter/release.h"
#include "dstore/error.h"

bool build_matches(int release, struct ds_error *error);

#endif

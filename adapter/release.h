/* Tells whether the libpmix that has loaded us is the one that we were built for. Its structs
 * change from release to release, and the loader's own check does not notice. */
#ifndef ADAPTER_RELEASE_H
#define ADAPTER_RELEASE_H

#include "adapter/libpmix.h"
#include "dstore/error.h"

bool release_matches(struct ds_error *error);

/* Makes any libpmix load the component. One that it refuses cannot offer hash in its place, and a
 * job that names only shmstore would fail. */
void release_adopt_interface(pmix_mca_base_component_t *component);

#endif

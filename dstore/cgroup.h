/* The memory cgroup of this process, which is charged for a segment's pages. */
#ifndef DSTORE_CGROUP_H
#define DSTORE_CGROUP_H

#include <stdint.h>

/* The bytes left below the tightest limit of the cgroup and its ancestors, or UINT64_MAX. */
uint64_t ds_cgroup_room(void);

#endif

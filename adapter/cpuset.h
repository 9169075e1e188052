/* The CPUs and NUMA nodes that hwloc's discovery would call allowed in this process. */
#ifndef ADAPTER_CPUSET_H
#define ADAPTER_CPUSET_H

#include <stdbool.h>

#include "adapter/hwloc.h"

/* `resource` is "cpus" or "mems". Fails where hwloc's answer is not certain. */
bool read_cpuset(const char *resource, hwloc_bitmap_t allowed);

#endif

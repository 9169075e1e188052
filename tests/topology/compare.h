#ifndef TESTS_TOPOLOGY_COMPARE_H
#define TESTS_TOPOLOGY_COMPARE_H

#include <hwloc.h>

/* Gives a topology that is not yet loaded the filters of libpmix and Open MPI. */
hwloc_topology_t new_topology(void);

/* Discovers the hardware, and prints "USER from=ORIGIN same=yes|no cpus=LIST nodes=LIST". The
 * origin is `self` for a discovery of this process, `shmstore`, or `other`. */
void report_topology(const char *user, hwloc_topology_t topology);

#endif

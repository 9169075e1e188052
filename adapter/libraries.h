/* What the process has loaded beside libpmix. These calls take the dynamic loader's lock, which a
 * thread that waits for libpmix's may hold, so they are not for that thread. */
#ifndef ADAPTER_LIBRARIES_H
#define ADAPTER_LIBRARIES_H

#include <stdbool.h>

/* The path of libpmix's hwloc. Returns NULL unless that is also the one that we call. */
const char *hwloc_library(void);

/* Open MPI 4 has a parameter for such a file, which it reads only if PMIx has no XML for it. */
bool open_mpi_has_topology_file(void);

#endif

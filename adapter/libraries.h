/* What the process has loaded beside libpmix. These calls take the dynamic loader's lock, which a
 * thread that waits for libpmix's may hold, so they are not for that thread. */
#ifndef ADAPTER_LIBRARIES_H
#define ADAPTER_LIBRARIES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether libpmix, or a library that it needs, has the symbol. */
bool libpmix_reaches(const char *name);

/* What libpmix's own references lead to, now that the loader has made it global. May be NULL. */
void *symbol_for_libpmix(const char *name);

/* The size of the exported variable at that address, or zero. */
size_t symbol_size(const void *address);

/* The path of libpmix's hwloc. Returns NULL unless that is also the one that we call. */
const char *hwloc_library(void);

/* Whether a parameter names a file, which libpmix reads only if its server has no XML for it. */
bool libpmix_has_topology_file(void);

/* Open MPI 4 has a parameter for such a file, which it reads only if PMIx has no XML for it. */
bool open_mpi_has_topology_file(void);

#endif

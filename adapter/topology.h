/* The topology that libpmix keeps for a server. This header needs none of its internal ones. */
#ifndef ADAPTER_TOPOLOGY_H
#define ADAPTER_TOPOLOGY_H

#include <pmix.h>
#include <stdbool.h>

/* Its source names hwloc's release after a discovery, and not after loading XML. */
pmix_topology_t *libpmix_topology(void);

/* Whether this server's libpmix has discovered it, as a rank's would. */
bool libpmix_has_discovered(void);

#endif

#include "adapter/libpmix.h"

#include "adapter/libraries.h"
#include "adapter/topology.h"

pmix_topology_t *libpmix_topology(void)
{
    return &pmix_globals.topology;
}

bool libpmix_has_discovered(void)
{
    /* A server that is also a tool may have taken its own server's. */
    return pmix_globals.topology.source != NULL && !pmix_globals.external_topology &&
           !PMIX_PEER_IS_TOOL(pmix_globals.mypeer) && !libpmix_has_topology_file();
}

#include "adapter/libpmix.h"

#include "adapter/topology.h"

bool libpmix_has_topology_file(void)
{
    char *const *file = NULL;
    int index = pmix_mca_base_var_find("pmix", "pmix", "hwloc", "topo_file");
    return index >= 0 && pmix_mca_base_var_get_value(index, &file, NULL, NULL) == PMIX_SUCCESS &&
           file != NULL && *file != NULL;
}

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

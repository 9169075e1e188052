/* Preloaded in a host, this adds to PMIx_server_init what HOST_TOPOLOGY says: `shared` has the
 * server share its topology, and `given` hands it one that lacks the devices. */
#include <dlfcn.h>
#include <hwloc.h>
#include <pmix.h>
#include <pmix_server.h>

#include "tests/host/must.h"

static void load_topology_without_devices(pmix_info_t *info)
{
    static pmix_topology_t topology = {.source = "hwloc:" HWLOC_VERSION};
    hwloc_topology_t loaded;
    if (hwloc_topology_init(&loaded) != 0 || hwloc_topology_load(loaded) != 0)
        err(1, "hwloc_topology_load");
    topology.topology = loaded;
    *info = (pmix_info_t){.key = PMIX_TOPOLOGY2, .value = {PMIX_TOPO, .data.topo = &topology}};
}

__attribute__((visibility("default"))) pmix_status_t
PMIx_server_init(pmix_server_module_t *module, pmix_info_t info[], size_t count)
{
    __typeof__(PMIx_server_init) *init = must_have(dlsym(RTLD_NEXT, "PMIx_server_init"));
    pmix_info_t more[count + 1];
    memcpy(more, info, count * sizeof(*info));
    if (strcmp(must_have(getenv("HOST_TOPOLOGY")), "given") == 0)
        load_topology_without_devices(&more[count]);
    else
        more[count] = (pmix_info_t){.key = PMIX_SERVER_SHARE_TOPOLOGY,
                                    .value = {PMIX_BOOL, .data.flag = true}};
    return init(module, more, count + 1);
}

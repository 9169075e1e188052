#include "bench/store_in_use.h"

#include "src/include/pmix_config.h"

#include "src/client/pmix_client_ops.h"
#include "src/mca/gds/base/base.h"

const char *store_in_use(void)
{
    pmix_gds_base_active_module_t *active;
    PMIX_LIST_FOREACH(active, &pmix_gds_globals.actives, pmix_gds_base_active_module_t)
        if (PMIX_GDS_CHECK_COMPONENT(pmix_client_globals.myserver, active->module->name))
            return active->module->name;
    return "unknown";
}

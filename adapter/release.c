#include "adapter/release.h"

#include <assert.h>

#include "adapter/message.h"
#include "loader/component.h"

static_assert(sizeof(struct mca_component) == sizeof(pmix_mca_base_component_t) &&
                  offsetof(struct mca_component, query) ==
                      offsetof(pmix_mca_base_component_t, pmix_mca_query_component) &&
                  (int)MCA_TYPE_STRING == (int)PMIX_MCA_BASE_VAR_TYPE_STRING,
              "the loader knows these without libpmix's headers");

bool release_matches(struct ds_error *error)
{
    int major = 0, minor = 0, release = 0;
    sscanf(PMIx_Get_version(), "%*[^0-9]%d.%d.%d", &major, &minor, &release);
    if (major != PMIX_VERSION_MAJOR || minor != PMIX_VERSION_MINOR ||
        release != PMIX_VERSION_RELEASE)
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       MESSAGE_WRONG_BUILD " PMIx %d.%d.%d, but this is PMIx %d.%d.%d",
                       (int)PMIX_VERSION_MAJOR, (int)PMIX_VERSION_MINOR, (int)PMIX_VERSION_RELEASE,
                       major, minor, release);
    if (PMIX_CLASS(pmix_peer_t)->cls_sizeof != sizeof(pmix_peer_t) ||
        PMIX_CLASS(pmix_namespace_t)->cls_sizeof != sizeof(pmix_namespace_t))
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       MESSAGE_WRONG_BUILD " another configuration of PMIx %d.%d.%d, such as "
                                           "--enable-debug",
                       major, minor, release);
    return true;
}

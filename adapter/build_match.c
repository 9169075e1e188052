#include "adapter/libpmix.h"

#include "adapter/build_match.h"

#include <assert.h>

#include "adapter/libraries.h"
#include "adapter/message.h"
#include "loader/component.h"

static_assert(sizeof(struct mca_component) == sizeof(pmix_mca_base_component_t) &&
                  offsetof(struct mca_component, query) ==
                      offsetof(pmix_mca_base_component_t, pmix_mca_query_component) &&
                  (int)MCA_TYPE_STRING == (int)PMIX_MCA_BASE_VAR_TYPE_STRING,
              "the loader knows these without libpmix's headers");

bool build_matches(int release, struct ds_error *error)
{
    if (release != LIBPMIX_RELEASE)
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       MESSAGE_WRONG_BUILD " PMIx " RELEASE_FORMAT
                                           ", but this is PMIx " RELEASE_FORMAT,
                       RELEASE_PARTS((int)LIBPMIX_RELEASE), RELEASE_PARTS(release));
    if (PMIX_CLASS(pmix_peer_t)->cls_sizeof != sizeof(pmix_peer_t) ||
        PMIX_CLASS(pmix_namespace_t)->cls_sizeof != sizeof(pmix_namespace_t) ||
        symbol_size(&pmix_globals) != sizeof(pmix_globals))
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       MESSAGE_WRONG_BUILD
                       " another configuration or snapshot of PMIx " RELEASE_FORMAT
                       ", such as one with --enable-debug",
                       RELEASE_PARTS(release));
    return true;
}

#include "adapter/release.h"

#include "adapter/hash.h"
#include "adapter/message.h"

bool release_matches(struct ds_error *error)
{
    const pmix_mca_base_component_t *built_in = &pmix_mca_gds_hash_component;
    int major = built_in->pmix_mca_component_major_version;
    int minor = built_in->pmix_mca_component_minor_version;
    int release = built_in->pmix_mca_component_release_version;
    if (major != PMIX_VERSION_MAJOR || minor != PMIX_VERSION_MINOR ||
        release != PMIX_VERSION_RELEASE)
        return ds_fail(error,
                       MESSAGE_WRONG_BUILD
                       " PMIx %d.%d.%d, but this is PMIx %d.%d.%d; build it against this one",
                       (int)PMIX_VERSION_MAJOR, (int)PMIX_VERSION_MINOR, (int)PMIX_VERSION_RELEASE,
                       major, minor, release);
    if (PMIX_CLASS(pmix_peer_t)->cls_sizeof != sizeof(pmix_peer_t) ||
        PMIX_CLASS(pmix_namespace_t)->cls_sizeof != sizeof(pmix_namespace_t))
        return ds_fail(error,
                       MESSAGE_WRONG_BUILD " another configuration of PMIx %d.%d.%d, such as "
                                           "--enable-debug; build it against this one",
                       major, minor, release);
    return true;
}

void release_adopt_interface(pmix_mca_base_component_t *component)
{
    const pmix_mca_base_component_t *built_in = &pmix_mca_gds_hash_component;
    component->pmix_mca_type_major_version = built_in->pmix_mca_type_major_version;
    component->pmix_mca_type_minor_version = built_in->pmix_mca_type_minor_version;
    component->pmix_mca_type_release_version = built_in->pmix_mca_type_release_version;
}

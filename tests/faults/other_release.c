/* Preloaded: makes libpmix's built-in store claim another release, as plugins see it. */
#include "adapter/libpmix.h"

extern pmix_mca_base_component_t pmix_mca_gds_hash_component;

__attribute__((constructor)) static void claim_another_release(void)
{
    pmix_mca_gds_hash_component.pmix_mca_component_major_version++;
}

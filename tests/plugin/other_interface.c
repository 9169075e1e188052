/* Preloaded, this gives PMIx 7 and its built-in stores the gds interface 9.3. */
#include "adapter/libpmix.h"

#if LIBPMIX_RELEASE >= FIRST_RELEASE_WITH_FRAMEWORK_VERSION
#pragma weak pmix_gds_base_framework

__attribute__((constructor)) static void change_interface(void)
{
    pmix_mca_base_framework_t *gds = &pmix_gds_base_framework;
    if (gds == NULL)
        return;
    gds->framework_type_major_version = 9;
    gds->framework_type_minor_version = 3;
    for (size_t i = 0; gds->framework_static_components[i] != NULL; i++) {
        pmix_mca_base_component_t *store = (void *)*gds->framework_static_components[i];
        store->pmix_mca_type_major_version = 9;
        store->pmix_mca_type_minor_version = 3;
    }
}
#endif

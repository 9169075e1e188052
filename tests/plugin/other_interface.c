/* Preloaded, this gives PMIx 7 the gds interface 9.3. */
#include <dlfcn.h>
#include <stddef.h>

#include "adapter/release.h"

__attribute__((constructor)) static void change_interface(void)
{
    char *framework = dlsym(RTLD_DEFAULT, "pmix_gds_base_framework");
    if (framework == NULL)
        return;
    int *version = (int *)(framework + FRAMEWORK_VERSION);
    version[0] = 9;
    version[1] = 3;
}

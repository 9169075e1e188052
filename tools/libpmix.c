#include "tools/libpmix.h"

#include <dlfcn.h>
#include <pmix.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/release.h"
#include "common/text.h"

char *locate_libpmix(void)
{
    /* The string lies in the library. A function's address may be that of a stub in here. */
    Dl_info library;
    return dladdr(PMIx_Get_version(), &library) ? realpath(library.dli_fname, NULL) : NULL;
}

char *release_in(const char *description)
{
    const char *release = description + strcspn(description, "0123456789");
    return text_format("%.*s", (int)strspn(release, "0123456789."), release);
}

const char *libpmix_version(void)
{
    static const char *version;
    if (!version)
        version = release_in(PMIx_Get_version());
    return version;
}

const char *libpmix_version_built_for(void)
{
    static char version[32];
    snprintf(version, sizeof(version), "%d.%d.%d", (int)PMIX_VERSION_MAJOR, (int)PMIX_VERSION_MINOR,
             (int)PMIX_VERSION_RELEASE);
    return version;
}

const char *libpmix_mismatch(void)
{
    static struct ds_error error;
    if (strcmp(libpmix_version(), libpmix_version_built_for()) != 0)
        return text_format("shmstore was built for PMIx %s, but the libpmix in use is %s.",
                           libpmix_version_built_for(), libpmix_version());
    return release_matches(&error) ? NULL : error.text;
}

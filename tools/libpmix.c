#include "adapter/libpmix.h"

#include "tools/libpmix.h"

#include <dlfcn.h>
#include <pmix.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/build_match.h"
#include "common/text.h"

char *file_with_text(const char *text)
{
    Dl_info library;
    return dladdr(text, &library) ? realpath(library.dli_fname, NULL) : NULL;
}

/* The string lies in the library. A function's address may be that of a stub in here. */
char *locate_libpmix(void)
{
    return file_with_text(PMIx_Get_version());
}

const char *libpmix_as_named(void)
{
    Dl_info library;
    return dladdr(PMIx_Get_version(), &library) ? library.dli_fname : "";
}

char *release_text(int release)
{
    return text_format(RELEASE_FORMAT, RELEASE_PARTS(release));
}

int libpmix_in_use(void)
{
    return parse_release(PMIx_Get_version()).number;
}

const char *libpmix_version(void)
{
    static const char *version;
    if (!version)
        version = release_text(libpmix_in_use());
    return version;
}

const char *libpmix_version_built_for(void)
{
    static const char *version;
    if (!version)
        version = release_text(LIBPMIX_RELEASE);
    return version;
}

const char *libpmix_mismatch(void)
{
    static struct ds_error error;
    if (libpmix_in_use() != LIBPMIX_RELEASE)
        return text_format("shmstore was built for PMIx %s, but the libpmix in use is %s.",
                           libpmix_version_built_for(), libpmix_version());
    return build_matches(libpmix_in_use(), &error) ? NULL : error.text;
}

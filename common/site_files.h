/* The files in which a site keeps shmstore's settings. They are parameter files that no package of
 * PMIx owns, and all of PMIx's own files and variables outrank them. This needs only libc. */
#ifndef COMMON_SITE_FILES_H
#define COMMON_SITE_FILES_H

#include <stdlib.h>

#include "adapter/names.h"

/* One lies in the sysconfdir of a PMIx, and outranks the one in machine_folder(). */
#define SITE_FILE "shmstore.conf"

/* PMIx's own, in its sysconfdir. The second outranks even the environment. */
#define PMIX_PARAMETER_FILE "pmix-mca-params.conf"
#define PMIX_OVERRIDE_FILE "pmix-mca-params-override.conf"

static inline const char *machine_folder(void)
{
    return secure_getenv(MACHINE_FOLDER_VARIABLE) ?: "/etc";
}

#endif

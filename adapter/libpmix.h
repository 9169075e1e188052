/* libpmix's internal headers, which tie a file to one release. Only a server's build and the
 * commands have such files. This comes before any other header of adapter's. */
#ifndef ADAPTER_LIBPMIX_H
#define ADAPTER_LIBPMIX_H

#include <pmix_version.h>

#define LIBPMIX_RELEASE                                                                            \
    (PMIX_VERSION_MAJOR * 10000 + PMIX_VERSION_MINOR * 100 + PMIX_VERSION_RELEASE)

#include "adapter/release.h"

#if (LIBPMIX_SERIES != 402 && LIBPMIX_SERIES != 500 && LIBPMIX_SERIES != 600 &&                    \
     LIBPMIX_SERIES != 601 && LIBPMIX_SERIES != 700) ||                                            \
    LIBPMIX_RELEASE < OLDEST_SERVER_RELEASE
#error "unsupported PMIx: shmstore builds against OpenPMIx 4.2 (from 4.2.2), 5.0, 6.0, 6.1 and 7.0"
#endif

#include "src/include/pmix_config.h"

#include <pmix.h>

#include "src/client/pmix_client_ops.h"
#include "src/include/pmix_globals.h"
#include "src/mca/base/pmix_base.h"
#include "src/mca/gds/base/base.h"

#endif

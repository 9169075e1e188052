/* Decides whether release.h describes this process's libpmix, before anything relies on that. */
#ifndef ADAPTER_RANK_FIT_H
#define ADAPTER_RANK_FIT_H

#include "adapter/release.h"

/* These return why the rank side does not fit, or NULL. The first reads only what it has checked.
 */
const char *fit_libpmix(struct release release);

/* For a rank that is about to attach. A release that we have not seen is tried out here. */
const char *fit_store(struct release release);

/* These come after fit_libpmix. */
bool is_server(void);
bool is_tool(void);
bool gds_is_verbose(void);

#endif

/* Starts check's job, and records what it prints. */
#ifndef TOOLS_CHECK_LAUNCH_H
#define TOOLS_CHECK_LAUNCH_H

#include "tools/check/result.h"
#include "tools/installation.h"

void check_with_job(struct check_result *result);

/* Starts a server on another PMIx. Returns what the loader says if that has no usable build, or
 * NULL. */
const char *try_build(const struct installation *pmix);

#endif

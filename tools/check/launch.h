/* Starts check's job, and records what it prints. */
#ifndef TOOLS_CHECK_LAUNCH_H
#define TOOLS_CHECK_LAUNCH_H

#include "tools/check/result.h"

void check_with_job(struct check_result *result);

#endif

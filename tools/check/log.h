/* The part of the check that concerns the job log, whose faults no job prints. */
#ifndef TOOLS_CHECK_LOG_H
#define TOOLS_CHECK_LOG_H

#include "tools/check/result.h"

/* It writes no record, and makes no file. */
void check_log(struct check_result *result);

#endif

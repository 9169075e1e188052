/* Finds settings that do not do what was meant. libpmix ignores a name that it does not know. */
#ifndef TOOLS_CHECK_PARAMETERS_H
#define TOOLS_CHECK_PARAMETERS_H

#include "tools/check/result.h"

/* Call this after check_plugin. */
void check_parameters(struct check_result *result);

#endif

/* Finds settings that do not do what was meant. libpmix ignores a name that it does not know. */
#ifndef TOOLS_CHECK_PARAMETERS_H
#define TOOLS_CHECK_PARAMETERS_H

#include "tools/check/result.h"
#include "tools/parameter_file.h"

/* Call this after check_plugin. */
void check_parameters(struct check_result *result);

/* Adds a problem for a node that was enabled, unless it has one of this kind already. */
void report_switched_off(struct check_result *result, const struct setting *obstacle);

#endif

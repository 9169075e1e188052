/* The parts of the check that concern libpmix, the plugin's files and the machine. */
#ifndef TOOLS_CHECK_SYSTEM_H
#define TOOLS_CHECK_SYSTEM_H

#include "tools/check/result.h"

void check_libpmix(struct check_result *result);
void check_plugin(struct check_result *result);
void check_machine(struct check_result *result);

#endif

/* Prints the result of the check, for people or as JSON. */
#ifndef TOOLS_CHECK_OUTPUT_H
#define TOOLS_CHECK_OUTPUT_H

#include "tools/check/result.h"

void print_result(const struct check_result *result);
/* One line, or nothing. */
void print_first_problem(const struct check_result *result);
void print_result_json(const struct check_result *result);

#endif

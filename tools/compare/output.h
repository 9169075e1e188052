/* Prints the comparison, with its notes. */
#ifndef TOOLS_COMPARE_OUTPUT_H
#define TOOLS_COMPARE_OUTPUT_H

#include "tools/compare/summary.h"

void print_comparison_table(const struct summary *summary);
void print_comparison_json(const struct summary *summary);

#endif

/* Prints a summary, for people or as JSON. */
#ifndef TOOLS_REPORT_OUTPUT_H
#define TOOLS_REPORT_OUTPUT_H

#include "tools/report/summary.h"

void print_summary(const struct job_summary *summary);
void print_summary_json(const struct job_summary *summary);

#endif

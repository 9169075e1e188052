/* Draws conclusions from what check's job printed. */
#ifndef TOOLS_CHECK_DIAGNOSIS_H
#define TOOLS_CHECK_DIAGNOSIS_H

#include "tools/check/result.h"

/* Takes the job's output, which it changes, and its wait status. */
void diagnose_job(struct check_result *result, char *transcript, int status);

#endif

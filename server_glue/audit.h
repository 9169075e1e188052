/* Compares hash with the segments, and prints a line for each value in which they differ. Only
 * tests switch it on, with AUDIT_VARIABLE: it reads all that hash holds after every change. */
#ifndef SERVER_GLUE_AUDIT_H
#define SERVER_GLUE_AUDIT_H

#include "server_glue/job.h"

void audit_jobs(void);

/* In an audit, the job's data is published once more, and each put comes here. */
void audit_value(const struct job *job, enum table table, uint32_t row, const char *key,
                 const pmix_value_t *value);

#endif

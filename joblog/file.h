/* Opens the job log's file by the rules for root, or for a user. This needs only libc. */
#ifndef JOBLOG_FILE_H
#define JOBLOG_FILE_H

#include <stdbool.h>
#include <sys/types.h>

struct log_failure {
    char cause[768];
    int error; /* the errno behind it, or zero */
};

/* Returns a descriptor for appending to a plain file, or -1. For `pmix_owner`, see trust.h. */
int open_log_file(const char *path, uid_t pmix_owner, bool may_create, struct log_failure *failure);

/* Fills in `failure` from errno, and returns -1. */
int fail_with_errno(struct log_failure *failure);

#endif

/* Appends lines to a file or to syslog. A thread does that, so that a log which hangs holds up no
 * job. A line that the file does not take goes to syslog. This needs only libc. */
#ifndef JOBLOG_WRITER_H
#define JOBLOG_WRITER_H

#include <stdbool.h>
#include <sys/types.h>

struct job_log {
    const char *destination; /* a path, "syslog", or empty */
    uid_t pmix_owner;        /* see trust.h */
    bool is_sites;           /* its faults are then not the user's business, and are not printed */
};

/* The text ends with a newline. */
void append_to_log(const struct job_log *log, const char *text);

/* Waits a short while for the lines that are on their way. */
void drain_log(void);

#endif

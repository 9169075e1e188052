/* The lines that servers write to the log, one for each job on each node. */
#ifndef TOOLS_REPORT_LOG_H
#define TOOLS_REPORT_LOG_H

#include <time.h>

#include "common/json.h"

/* Its pointers are valid until the function that receives it returns. */
struct job_record {
    const char *nspace;
    size_t nspace_length;
    bool has_uid;
    uint64_t uid, ranks, local_ranks, segment_bytes;
    uint64_t served_ranks; /* the local ranks that read a segment to the end */
    double registration_seconds, fence_seconds;
    json_object *fallbacks; /* a count of ranks for each cause, or NULL */

    /* Release 0.2.0 wrote none of these, and they are then NULL. */
    const time_t *time;
    const char *pmix, *library, *declined, *registration, *registration_reason;
    json_object *unserved; /* an array of objects, each with a count of ranks and a cause */
};

typedef void (*job_record_fn)(const struct job_record *record, void *context);

/* Passes on each record, and adds to `skipped` each line that is neither blank nor a whole record.
 * The input may be compressed with gzip. Closes `fd`, and returns why reading has failed, or NULL.
 */
const char *job_log_read(int fd, job_record_fn receive, void *context, uint64_t *skipped);

#endif

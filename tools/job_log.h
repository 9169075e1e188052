/* The lines that servers write to the log, one for each job on each node. */
#ifndef TOOLS_JOB_LOG_H
#define TOOLS_JOB_LOG_H

#include "common/json.h"

/* Its pointers are valid until the function that receives it returns. */
struct job_record {
    const char *nspace;
    size_t nspace_length;
    uint64_t uid, ranks, local_ranks, segment_bytes;
    uint64_t served_ranks; /* the local ranks that read a segment to the end */
    double registration_seconds, fence_seconds;
    json_object *fallbacks; /* a count of ranks for each cause, or NULL */
};

typedef void (*job_record_fn)(const struct job_record *record, void *context);

/* Passes on each record, and adds to `skipped` each line that is neither blank nor a whole record.
 * Returns false, with errno set, if reading fails. */
bool job_log_read(FILE *in, job_record_fn receive, void *context, uint64_t *skipped);

#endif

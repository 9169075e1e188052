/* The sum of any number of job records, in a fixed amount of memory. */
#ifndef TOOLS_REPORT_SUMMARY_H
#define TOOLS_REPORT_SUMMARY_H

#include "tools/report/log.h"
#include "tools/report/ranking.h"

enum {
    LARGEST_JOBS = 10
};

/* The texts of a key among the unserved. For a server that has declined, they are the server's. */
enum {
    UNSERVED_CAUSE,
    UNSERVED_PMIX,
    UNSERVED_LIBRARY,
    UNSERVED_REASON,
};

/* The records that agree in namespace, user and size. */
struct job_total {
    char *nspace;
    size_t nspace_length;
    bool has_uid;
    uint64_t uid, ranks;
    uint64_t records, local_ranks, served_ranks;
    uint64_t segment_bytes; /* the largest */
};

struct job_summary {
    const time_t *since, *until; /* either may be NULL, and both ends count */
    uint64_t read_records, skipped_lines;
    uint64_t undated_records; /* with `since` or `until`, they are left out */

    time_t newest; /* or zero */
    uint64_t records, served_records, partly_served_records;
    uint64_t ranks, served_ranks;
    double registration_seconds, fence_seconds;
    struct ranking causes, unserved, hash_registrations;
    size_t job_count;
    struct job_total largest[LARGEST_JOBS]; /* the largest first */
};

/* This is a job_record_fn. */
void job_summary_add(const struct job_record *record, void *context);

/* Sorts the rankings. */
void job_summary_sort(struct job_summary *summary);

#endif

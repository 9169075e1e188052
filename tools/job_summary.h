/* The sum of any number of job records, in a fixed amount of memory. */
#ifndef TOOLS_JOB_SUMMARY_H
#define TOOLS_JOB_SUMMARY_H

#include "tools/job_log.h"

enum {
    MAX_CAUSES = 64,
    LARGEST_JOBS = 10,
};

struct cause_total {
    char *name; /* The causes beyond MAX_CAUSES share the name "other". */
    uint64_t records, ranks;
};

/* The records that agree in namespace, user and size. */
struct job_total {
    char *nspace;
    size_t nspace_length;
    uint64_t uid, ranks;
    uint64_t records, local_ranks, served_ranks;
    uint64_t segment_bytes; /* the largest */
};

struct job_summary {
    uint64_t records, served_records, partly_served_records;
    uint64_t ranks, served_ranks;
    double registration_seconds, fence_seconds;
    size_t cause_count, job_count;
    struct cause_total causes[MAX_CAUSES + 1];
    struct job_total largest[LARGEST_JOBS]; /* the largest first */
};

/* This is a job_record_fn. */
void job_summary_add(const struct job_record *record, void *context);

/* Puts the cause with the most ranks first. */
void job_summary_sort_causes(struct job_summary *summary);

#endif

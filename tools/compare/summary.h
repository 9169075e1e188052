/* The figures over all runs. */
#ifndef TOOLS_COMPARE_SUMMARY_H
#define TOOLS_COMPARE_SUMMARY_H

#include "tools/compare/launch_line.h"
#include "tools/compare/tally.h"

struct run {
    enum setting_of_run setting;
    struct run_result result;
};

struct spread {
    double median, least, most; /* NAN without any value */
};

struct setting_summary {
    struct spread seconds;
    /* The counts are those of the worst run: fewest reported, and fewest served or most for OFF. */
    uint64_t reported, served;
    bool server_ran_shmstore; /* on any node, in any run */
    const char *store;
};

struct node_summary {
    const char *host;
    const char *server; /* NULL if some run has not seen it; no run then counts its memory */
    uint64_t ranks;
    double bytes[SETTINGS]; /* the median, or NAN if no such run had ranks there */
};

struct summary {
    const struct run *runs;
    size_t run_count;
    const char *call;
    uint64_t job_size;
    struct setting_summary settings[SETTINGS];
    struct node_summary *nodes; /* allocated, and sorted by name */
    size_t node_count;
};

/* The summary points into the runs. */
struct summary summarize(const struct run *runs, size_t count);

#endif

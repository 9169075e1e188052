/* Adds up the reports of one run. */
#ifndef TOOLS_COMPARE_TALLY_H
#define TOOLS_COMPARE_TALLY_H

#include "common/json.h"
#include "tools/compare/rank_report.h"

struct node_tally {
    uint64_t ranks, rank_kib;
    uint64_t server_kib; /* the most that a rank has seen, or 0 */
    char server[FIELD_SIZE];
};

struct run_result {
    enum init_call call;
    double seconds; /* until the last report */
    uint64_t job_size, reported, served, offered;
    char store[FIELD_SIZE];
    json_object *nodes; /* by host name; for node_in */
};

/* Start with zeros. */
struct tally {
    char nspace[FIELD_SIZE];
    struct run_result results[INIT_CALLS];
    unsigned char *has_reported[INIT_CALLS]; /* a bit for each rank */
};

/* Counts each rank once, and only those of the first job that reports. */
void tally_add(struct tally *tally, const struct rank_report *report, double seconds);

/* Returns the result for MPI_Init if any rank has reported that, and releases the rest. */
struct run_result tally_finish(struct tally *tally);

/* Returns NULL if no rank has reported from there. */
struct node_tally *node_in(const struct run_result *result, const char *host);

#endif

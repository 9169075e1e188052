/* The outcomes of all runs, and their medians. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "bench/figures.h"
#include "bench/options.h"

struct report {
    struct job job;
    struct stores stores;
    char *const *program; /* the user's command, or NULL */
    uint32_t repeats;
    struct outcome outcomes[MAX_STORES][MAX_REPEATS];
};

/* Medians over the repeats, or NaN. A ratio is taken within each repeat first. */
double report_figure(const struct report *report, size_t store, enum figure figure);
double report_over_floor(const struct report *report, size_t store, enum get_case kind);
double report_random_over_array(const struct report *report, size_t store);
double report_over_shmstore(const struct report *report, size_t store, enum figure figure);
/* The store's first error, or NULL. */
const char *report_error(const struct report *report, size_t store);
/* What each overwriting fence really overwrote: whole ranks. */
uint64_t report_overwritten_bytes(const struct report *report);

void report_print_tables(const struct report *report);
void report_print_json(const struct report *report);

#endif

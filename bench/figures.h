/* Everything that one run of one store measures. */
#ifndef BENCH_FIGURES_H
#define BENCH_FIGURES_H

#include <stdbool.h>
#include <stddef.h>

enum get_case {
    CASE_REPEATED,
    CASE_RANDOM,
    CASE_JOB_KEY,
    CASE_NODE_KEY,
    CASE_MISS,
    CASE_VIEW,
    CASE_ARRAY,
    CASE_FLOOR,
    CASE_COUNT,
};

/* Offsets from FIGURE_MEMORY and FIGURE_MEMORY_AFTER. */
enum memory_figure {
    MEMORY_NODE,
    MEMORY_NODE_PSS,
    MEMORY_SERVER_PSS,
    MEMORY_SERVER_PRIVATE,
    MEMORY_SEGMENT,
    MEMORY_SERVER_MAPPED,
    MEMORY_SERVER_RESIDENT,
    MEMORY_CLIENT_MAPPED,
    MEMORY_CLIENT_RESIDENT,
    MEMORY_COUNT,
};

enum figure {
    FIGURE_MEDIAN, /* these two are followed by one figure for each case */
    FIGURE_P99 = FIGURE_MEDIAN + CASE_COUNT,
    FIGURE_SERVER_INIT = FIGURE_P99 + CASE_COUNT,
    FIGURE_REGISTER_NSPACE,
    FIGURE_REGISTER,
    FIGURE_CLIENT_INIT,
    FIGURE_INIT,
    FIGURE_FENCE,
    FIGURE_LAUNCH,
    FIGURE_PROGRAM,
    FIGURE_READ_PEERS,
    FIGURE_PEERS_READ,
    FIGURE_VALUES_CHECKED,
    FIGURE_THREADS,
    FIGURE_PROCESSES,
    FIGURE_FLOOR_THREADS,
    FIGURE_FLOOR_PROCESSES,
    FIGURE_OVERWRITE_FENCE,
    FIGURE_STALE_READS,
    FIGURE_REGISTER_MEMORY,
    FIGURE_MEMORY,
    FIGURE_MEMORY_AFTER = FIGURE_MEMORY + MEMORY_COUNT,
    FIGURE_COUNT = FIGURE_MEMORY_AFTER + MEMORY_COUNT,
};

struct outcome {
    double figures[FIGURE_COUNT]; /* NaN where not measured */
    char served_by[32];
    char error[256]; /* empty if the run succeeded */
};

/* The names in JSON, which end in the unit. */
extern const char *const figure_names[FIGURE_COUNT];
extern const char *const case_names[CASE_COUNT];

void outcome_clear(struct outcome *outcome);
void outcome_clear_figures(struct outcome *outcome);

#endif

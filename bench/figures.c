#include "bench/figures.h"

#include <math.h>

#define CASE_NAMES(first, suffix)                                                                  \
    [(first) + CASE_REPEATED] = "repeated" suffix, [(first) + CASE_RANDOM] = "random" suffix,      \
               [(first) + CASE_JOB_KEY] = "job_key" suffix,                                        \
               [(first) + CASE_NODE_KEY] = "node_key" suffix,                                      \
               [(first) + CASE_MISS] = "miss" suffix, [(first) + CASE_VIEW] = "view" suffix,       \
               [(first) + CASE_ARRAY] = "array" suffix, [(first) + CASE_FLOOR] = "floor" suffix

#define MEMORY_NAMES(first, suffix)                                                                \
    [(first) + MEMORY_NODE] = "node" suffix, [(first) + MEMORY_NODE_PSS] = "node_pss" suffix,      \
               [(first) + MEMORY_SERVER_PSS] = "server_pss" suffix,                                \
               [(first) + MEMORY_SERVER_PRIVATE] = "server_private" suffix,                        \
               [(first) + MEMORY_SEGMENT] = "segment" suffix,                                      \
               [(first) + MEMORY_SERVER_MAPPED] = "server_mapped" suffix,                          \
               [(first) + MEMORY_SERVER_RESIDENT] = "server_resident" suffix,                      \
               [(first) + MEMORY_CLIENT_MAPPED] = "client_mapped" suffix,                          \
               [(first) + MEMORY_CLIENT_RESIDENT] = "client_resident" suffix

const char *const case_names[CASE_COUNT] = {CASE_NAMES(0, "")};

const char *const figure_names[FIGURE_COUNT] = {
    CASE_NAMES(FIGURE_MEDIAN, "_ns"),
    CASE_NAMES(FIGURE_P99, "_p99_ns"),
    [FIGURE_SERVER_INIT] = "server_init_ms",
    [FIGURE_REGISTER_NSPACE] = "register_nspace_ms",
    [FIGURE_REGISTER] = "register_ms",
    [FIGURE_CLIENT_INIT] = "client_init_ms",
    [FIGURE_INIT] = "init_ms",
    [FIGURE_FENCE] = "fence_ms",
    [FIGURE_LAUNCH] = "launch_ms",
    [FIGURE_PROGRAM] = "program_ms",
    [FIGURE_READ_PEERS] = "read_peers_ms",
    [FIGURE_PEERS_READ] = "peers_read_percent",
    [FIGURE_VALUES_CHECKED] = "values_checked_percent",
    [FIGURE_THREADS] = "threads_speed_percent",
    [FIGURE_PROCESSES] = "processes_speed_percent",
    [FIGURE_FLOOR_THREADS] = "floor_threads_speed_percent",
    [FIGURE_FLOOR_PROCESSES] = "floor_processes_speed_percent",
    [FIGURE_OVERWRITE_FENCE] = "overwrite_fence_ms",
    [FIGURE_STALE_READS] = "stale_reads_percent",
    [FIGURE_REGISTER_MEMORY] = "register_mib",
    MEMORY_NAMES(FIGURE_MEMORY, "_mib"),
    MEMORY_NAMES(FIGURE_MEMORY_AFTER, "_after_mib"),
};

void outcome_clear(struct outcome *outcome)
{
    *outcome = (struct outcome){0};
    outcome_clear_figures(outcome);
}

void outcome_clear_figures(struct outcome *outcome)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        outcome->figures[i] = NAN;
}

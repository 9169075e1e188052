/* The comparison of one operation's costs, as a row of a Markdown table. */
#ifndef BENCH_OPERATIONS_REPORT_H
#define BENCH_OPERATIONS_REPORT_H

#include "bench/run.h"

enum size {
    SMALL,
    LARGE,
    SIZE_COUNT,
};

struct comparison {
    struct cpu_cost hash[SIZE_COUNT], shmstore[SIZE_COUNT];
};

void comparison_print_heading(const uint32_t ranks[SIZE_COUNT]);
/* Returns whether the operation costs too much or grows too fast. */
bool comparison_print(const char *name, const struct comparison *comparison);
void comparison_print_failure(const char *name, const char *store, const char *error);

#endif

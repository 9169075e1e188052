/* The gets that are timed. Each is prepared beforehand, so that the clock sees little else. */
#ifndef BENCH_GETS_H
#define BENCH_GETS_H

#include "bench/run.h"

struct query {
    enum get_case kind;
    pmix_rank_t rank;
    struct stamp stamp; /* expected, in the cases that return a published value */
    char key[KEY_NAME_SIZE];
};

struct query query_for_value(uint32_t rank, uint32_t key);
/* The next one of a case. Not for several threads at once. */
struct query query_for_case(enum get_case kind);

/* CASE_ARRAY reads a copy of the job's values, which exists between these two calls. */
void plain_array_create(void);
void plain_array_free(void);

/* Gets and releases each value. Checks only status, type, size and stamp, which is cheap. */
void run_queries(const struct query *queries, size_t count);
/* The same, but checks every byte. */
void check_queries(const struct query *queries, size_t count);
/* Checks a value that may have been overwritten, and returns its version. */
uint32_t read_version(const struct query *query);

_Noreturn void fail_on_value(const struct query *query);

#endif

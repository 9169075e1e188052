/* The case that reads in place, through shmstore.h. Its queries come from query_for_case. */
#ifndef BENCH_VIEWS_H
#define BENCH_VIEWS_H

#include "bench/gets.h"

/* Resolves the case's key. Returns false if another store serves this process. */
bool views_open(void);
void views_close(void);

/* As run_queries and check_queries. */
void run_views(const struct query *queries, size_t count);
void check_view(const struct query *query);

#endif

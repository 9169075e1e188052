/* host CASE VARIANT [WORD...]
 * Plays node0 of a job with two ranks on each node, and starts itself as those two. A case has the
 * host change the job's data, and has one check that the host and its ranks all make. */
#ifndef TESTS_GATE_HOST_H
#define TESTS_GATE_HOST_H

#include <pmix_server.h>
#include <string.h>

#include "tests/host/literals.h"
#include "tests/host/must.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RANK(number) ((pmix_value_t){PMIX_PROC_RANK, .data.rank = (number)})
#define REAL(number) ((pmix_value_t){PMIX_DOUBLE, .data.dval = (number)})

/* Both give a pointer and a count. */
#define INFOS(...) (pmix_info_t[]){__VA_ARGS__}, COUNT(((pmix_info_t[]){__VA_ARGS__}))
#define NO_INFOS NULL, 0

#define JOB "job"
#define LOCAL_RANKS 2

struct test_case {
    const char *name;
    void (*host)(void);
    void (*check)(void);
};

extern const struct test_case overflow_case, session_case, node_ids_case, arrays_case, empty_case,
    odd_arrays_case, audit_case, cost_case, heap_case, names_case;

bool variant_is(const char *name);
bool variant_has(const char *word);
bool is_host(void);

/* The copy of the elements lasts until the process ends. */
pmix_info_t array_of(const char *key, const pmix_info_t infos[], size_t count);

/* Registers the maps of that many nodes and the job's size, after the given values. */
void register_job(const char *nspace, uint32_t first_node, uint32_t nodes, const pmix_info_t info[],
                  size_t count);
void register_again(const pmix_info_t info[], size_t count);
void store(pmix_rank_t rank, pmix_info_t info);

/* Rank 0 connects now, and checks once rank 1 has connected too. */
void start_early_rank(void);

/* Has the ranks make the check, after starting those that do not run yet. */
void check_in_ranks(void);

void expect(pmix_rank_t rank, const char *key, const pmix_info_t directives[], size_t count,
            pmix_value_t expected);

/* `node` is its name or its id. */
void expect_of_node(pmix_info_t node, const char *key, pmix_value_t expected);

#endif

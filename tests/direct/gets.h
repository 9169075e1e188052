#ifndef TESTS_DIRECT_GETS_H
#define TESTS_DIRECT_GETS_H

#include <pmix.h>

enum {
    NODES = 2,
    RANKS_PER_NODE = 2,
    RANKS = NODES * RANKS_PER_NODE,
};

/* Makes every kind of get that must be direct, and gives the key of a wrong answer, or NULL.
 * Each rank has put "number" (its rank), and stored "secret" (7) for every rank. */
__attribute__((visibility("default"))) const char *run_gets(const pmix_proc_t *self);

#endif

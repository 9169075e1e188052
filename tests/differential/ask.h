/* Makes the gets of a survey, and records their answers. */
#ifndef TESTS_DIFFERENTIAL_ASK_H
#define TESTS_DIFFERENTIAL_ASK_H

#include <pmix.h>

enum target_kind {
    RANK = 1,     /* one that exists */
    WILDCARD = 2, /* the job */
    ODD = 4,      /* UNDEF or INVALID, past the last rank, or in an unknown namespace */
    ANYONE = 7
};

/* A block of the matrix. At depth 1, `per_mille` of it is asked. */
struct block {
    const char *qualifiers;
    unsigned targets, keys, per_mille;
};

void survey(const struct block blocks[], size_t count, unsigned roles);

/* One blocking get without directives. */
void ask_plainly(pmix_proc_t proc, const char *key);

/* PMIx_Resolve_peers for some nodes, and PMIx_Resolve_nodes. */
void resolve(bool by_host);

#endif

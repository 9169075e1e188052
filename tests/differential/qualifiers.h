/* The ways to ask for a value. */
#ifndef TESTS_DIFFERENTIAL_QUALIFIERS_H
#define TESTS_DIFFERENTIAL_QUALIFIERS_H

#include <pmix.h>

enum {
    MAX_QUALIFIERS = 4
};

struct qualifiers {
    pmix_info_t info[MAX_QUALIFIERS];
    size_t count;
    bool nonblocking; /* PMIx_Get_nb */
    bool by_host;     /* The host calls PMIx_Get in the server. */
    bool never_waits; /* whether or not the value exists */
    bool names_realm;
    bool has_storage; /* PMIX_GET_STATIC_VALUES */
    bool borrows;     /* PMIX_GET_POINTER_VALUES */
    bool refreshes;
};

/* `words` is such as "optional node hostname=node1". The result needs no release. */
struct qualifiers qualifiers_parse(const char *words);

#endif

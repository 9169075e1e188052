/* Test programs end at the first error that is not what they test. */
#ifndef TESTS_HOST_MUST_H
#define TESTS_HOST_MUST_H

#include <err.h>
#include <pmix.h>
#include <stdlib.h>

#define MUST(call) must_succeed(call, #call)

static inline void must_succeed(pmix_status_t status, const char *what)
{
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        errx(1, "%s: %s", what, PMIx_Error_string(status));
}

static inline void *must_have(void *allocation)
{
    if (!allocation)
        err(1, "allocation");
    return allocation;
}

#endif

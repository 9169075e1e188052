/* A library for LD_PRELOAD that spoils some of shmstore's answers, as PLANTED_FAULT says. */
#include <dlfcn.h>
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/host/segment.h"

enum {
    MAX_RANKS = 6
};

static bool is_planted(const char *fault)
{
    return strcmp(getenv("PLANTED_FAULT") ?: "", fault) == 0;
}

/* Each rank's "global" keeps its first value. hash often does the same, so no difference shows. */
static void keep_first_value(const pmix_proc_t *proc, const char *key, pmix_value_t *value)
{
    static pmix_value_t first_of_rank[MAX_RANKS];
    if (!proc || proc->rank >= MAX_RANKS || !key || strcmp(key, "global") != 0 || !maps_a_segment())
        return;
    pmix_value_t *first = &first_of_rank[proc->rank];
    if (first->type == PMIX_UNDEF) {
        PMIx_Value_xfer(first, value);
    } else {
        PMIx_Value_destruct(value);
        PMIx_Value_xfer(value, first);
    }
}

static void flip_bit(pmix_value_t *value)
{
    if (value->type == PMIX_BYTE_OBJECT && value->data.bo.size > 200 && maps_a_segment())
        value->data.bo.bytes[200] ^= 1;
}

__attribute__((visibility("default"))) pmix_status_t PMIx_Get(const pmix_proc_t *proc,
                                                              const char key[],
                                                              const pmix_info_t info[],
                                                              size_t ninfo, pmix_value_t **val)
{
    /* The lookup is repeated, since the plugin rebinds the function. */
    __typeof__(PMIx_Get) *get = dlsym(RTLD_NEXT, "PMIx_Get");
    pmix_status_t status = get(proc, key, info, ninfo, val);
    if (status != PMIX_SUCCESS || !*val || ninfo != 1 || !PMIX_CHECK_KEY(info, PMIX_OPTIONAL))
        return status;
    if (is_planted("audit") && getenv("PMIX_SHMSTORE_AUDIT"))
        fputs("shmstore: audit: planted\n", stderr);
    if (is_planted("stale"))
        keep_first_value(proc, key, *val);
    if (is_planted("bit") || (is_planted("direct") && !getenv("PMIX_MCA_gds_shmstore_direct_get")))
        flip_bit(*val);
    return status;
}

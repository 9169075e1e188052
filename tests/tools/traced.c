/* A rank that makes one direct get, and three kinds that libpmix has to answer. */
#include <pmix.h>

#include "tests/host/must.h"

static pmix_status_t get(const pmix_proc_t *proc, const char *key, const char *directive)
{
    pmix_info_t info;
    pmix_value_t *value;
    if (directive != NULL)
        PMIX_INFO_LOAD(&info, directive, NULL, PMIX_BOOL);
    pmix_status_t status = PMIx_Get(proc, key, directive ? &info : NULL, directive != NULL, &value);
    if (status == PMIX_SUCCESS)
        PMIX_VALUE_RELEASE(value);
    return status;
}

int main(void)
{
    pmix_proc_t peer;
    MUST(PMIx_Init(&peer, NULL, 0));
    MUST(PMIx_Put(PMIX_GLOBAL, "card", &(pmix_value_t){.type = PMIX_INT}));
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, NULL, 0));

    peer.rank ^= 1;
    MUST(get(&peer, "card", NULL));
    for (int i = 0; i < 3; i++)
        MUST(get(&peer, "card", PMIX_GET_REFRESH_CACHE));
    MUST(get(&peer, NULL, NULL));
    bool found_absent = get(&peer, "absent\033[2J", PMIX_IMMEDIATE) == PMIX_SUCCESS;

    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    MUST(PMIx_Finalize(NULL, 0));
    return found_absent;
}

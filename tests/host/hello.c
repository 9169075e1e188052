/* hello [collect]: each rank publishes its hostname and prints those of all ranks. */
#include <stdio.h>

#include "tests/host/must.h"

static pmix_value_t *get(pmix_proc_t proc, pmix_rank_t rank, const char *key)
{
    pmix_value_t *value;
    proc.rank = rank;
    MUST(PMIx_Get(&proc, key, NULL, 0, &value));
    return value;
}

int main(int argc, char **argv)
{
    pmix_proc_t self;
    pmix_info_t collect;
    (void)argv;
    MUST(PMIx_Init(&self, NULL, 0));
    pmix_value_t *size = get(self, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    pmix_value_t *hostname = get(self, self.rank, PMIX_HOSTNAME);
    MUST(PMIx_Put(PMIX_GLOBAL, "hello", hostname));
    MUST(PMIx_Commit());
    PMIX_INFO_LOAD(&collect, PMIX_COLLECT_DATA, &(bool){argc > 1}, PMIX_BOOL);
    MUST(PMIx_Fence(NULL, 0, &collect, 1));

    printf("%s:%u sees", self.nspace, self.rank);
    for (pmix_rank_t rank = 0; rank < size->data.uint32; rank++) {
        pmix_value_t *greeting = get(self, rank, "hello");
        printf(" %s", greeting->data.string);
        PMIX_VALUE_RELEASE(greeting);
    }
    printf("\n");

    PMIX_VALUE_RELEASE(size);
    PMIX_VALUE_RELEASE(hostname);
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    MUST(PMIx_Finalize(NULL, 0));
    return 0;
}

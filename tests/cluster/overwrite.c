/* Each rank overwrites a value, joins a collecting fence and reads every rank's, three times over.
 * The gets are optional, so they never reach the server and cannot start a direct modex: a remote
 * value that they find was brought by the fence. */
#include "tests/host/must.h"
#include "tests/mpi/report.h"

enum {
    ROUNDS = 3
};

static uint32_t value_for(pmix_rank_t rank, uint32_t round)
{
    return 1000 * round + rank;
}

static uint32_t get_number(pmix_proc_t proc, pmix_rank_t rank, const char *key)
{
    pmix_info_t optional;
    pmix_value_t *value;
    PMIX_INFO_LOAD(&optional, PMIX_OPTIONAL, &(bool){true}, PMIX_BOOL);
    proc.rank = rank;
    pmix_status_t status = PMIx_Get(&proc, key, &optional, 1, &value);
    if (status != PMIX_SUCCESS)
        errx(1, "%s of rank %u: %s", key, rank, PMIx_Error_string(status));
    uint32_t number = value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return number;
}

int main(void)
{
    pmix_proc_t self;
    pmix_info_t collect;
    MUST(PMIx_Init(&self, NULL, 0));
    PMIX_INFO_LOAD(&collect, PMIX_COLLECT_DATA, &(bool){true}, PMIX_BOOL);
    uint32_t size = get_number(self, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);

    for (uint32_t round = 1; round <= ROUNDS; round++) {
        pmix_value_t own = {PMIX_UINT32, .data.uint32 = value_for(self.rank, round)};
        MUST(PMIx_Put(PMIX_GLOBAL, "round", &own));
        MUST(PMIx_Commit());
        MUST(PMIx_Fence(NULL, 0, &collect, 1));
        for (pmix_rank_t rank = 0; rank < size; rank++) {
            uint32_t read = get_number(self, rank, "round");
            if (read != value_for(rank, round))
                errx(1, "rank %u read %u, not %u", self.rank, read, value_for(rank, round));
        }
        /* Nobody overwrites before everybody has read. */
        MUST(PMIx_Fence(NULL, 0, NULL, 0));
    }
    report("overwrite", self.rank, size);
    MUST(PMIx_Finalize(NULL, 0));
    return 0;
}

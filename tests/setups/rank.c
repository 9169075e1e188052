/* A PMIx client that exchanges a value with every rank, and then reports as an MPI job does.
 * It uses only what every libpmix from 4.2 on exports, so that one object links to each of them. */
#include <err.h>
#include <pmix.h>

#include "tests/mpi/report.h"

static void must(pmix_status_t status, const char *call)
{
    if (status != PMIX_SUCCESS)
        errx(EXIT_FAILURE, "%s: %s", call, PMIx_Error_string(status));
}

static uint32_t get_number(pmix_proc_t proc, pmix_rank_t rank, const char *key)
{
    pmix_value_t *value;
    proc.rank = rank;
    must(PMIx_Get(&proc, key, NULL, 0, &value), key);
    uint32_t number = value->data.uint32;
    free(value);
    return number;
}

int main(void)
{
    const pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    pmix_proc_t self;
    must(PMIx_Init(&self, NULL, 0), "PMIx_Init");
    pmix_value_t number = {PMIX_UINT32, .data.uint32 = 1000 + self.rank};
    must(PMIx_Put(PMIX_GLOBAL, "number", &number), "PMIx_Put");
    must(PMIx_Commit(), "PMIx_Commit");
    must(PMIx_Fence(NULL, 0, &collect, 1), "PMIx_Fence");

    uint32_t size = get_number(self, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    for (pmix_rank_t rank = 0; rank < size; rank++)
        if (get_number(self, rank, "number") != 1000 + rank)
            errx(EXIT_FAILURE, "rank %u has a wrong value of rank %u", self.rank, rank);
    report("client", (int)self.rank, (int)size);
    must(PMIx_Fence(NULL, 0, NULL, 0), "PMIx_Fence");
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
    return EXIT_SUCCESS;
}

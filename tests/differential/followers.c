/* followers SIZE RANKS_PER_NODE
 * No fence collects. Each node's first rank fetches every rank's value. The others then count how
 * many they find with PMIX_OPTIONAL, which never asks the server. */
#include <stdio.h>

#include "tests/host/must.h"

static uint32_t count_right_values(pmix_proc_t proc, uint32_t size, bool optional)
{
    uint32_t count = 0;
    pmix_info_t info;
    PMIX_INFO_LOAD(&info, PMIX_OPTIONAL, &optional, PMIX_BOOL);
    for (proc.rank = 0; proc.rank < size; proc.rank++) {
        pmix_value_t *value;
        if (PMIx_Get(&proc, "square", &info, 1, &value) != PMIX_SUCCESS)
            continue;
        count += value->type == PMIX_UINT32 && value->data.uint32 == proc.rank * proc.rank;
        PMIX_VALUE_RELEASE(value);
    }
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: followers SIZE RANKS_PER_NODE");
    pmix_proc_t self;
    MUST(PMIx_Init(&self, NULL, 0));
    uint32_t size = atoi(argv[1]);
    bool leads = self.rank % atoi(argv[2]) == 0;

    pmix_value_t square = {PMIX_UINT32, .data.uint32 = self.rank * self.rank};
    MUST(PMIx_Put(PMIX_GLOBAL, "square", &square));
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    if (leads)
        printf("leader found %u\n", count_right_values(self, size, false));
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    if (!leads)
        printf("follower found %u\n", count_right_values(self, size, true));
    MUST(PMIx_Finalize(NULL, 0));
    return 0;
}

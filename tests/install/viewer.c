/* A user's program, built with pkg-config alone: each rank views every rank's value in place. */
#include <err.h>
#include <pmix.h>
#include <shmstore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANKS = 2
};

static void publish_rank(const pmix_proc_t *me)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT,
                          .data.bo = {(char *)&me->rank, sizeof me->rank}};
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    if (PMIx_Put(PMIX_GLOBAL, "rank", &value) != PMIX_SUCCESS || PMIx_Commit() != PMIX_SUCCESS ||
        PMIx_Fence(NULL, 0, &collect, 1) != PMIX_SUCCESS)
        errx(1, "cannot publish");
}

static void check(shmstore_status status)
{
    if (status != SHMSTORE_OK)
        errx(1, "%s", shmstore_status_text(status));
}

int main(void)
{
    pmix_proc_t me;
    if (PMIx_Init(&me, NULL, 0) != PMIX_SUCCESS)
        errx(1, "PMIx_Init failed");
    publish_rank(&me);

    shmstore_handle *handle;
    shmstore_bytes views[RANKS];
    check(shmstore_open(NULL, "rank", &handle));
    check(shmstore_view_range(handle, 0, RANKS, views));
    for (pmix_rank_t rank = 0; rank < RANKS; rank++)
        if (views[rank].size != sizeof rank || memcmp(views[rank].data, &rank, sizeof rank) != 0)
            errx(1, "wrong value for rank %u", rank);
    shmstore_release(handle);

    puts("viewed");
    return PMIx_Finalize(NULL, 0) == PMIX_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}

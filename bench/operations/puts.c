/* A rank's writes: commits, private stores, further fences and values with qualifiers. */
#include <stdio.h>

#include "bench/local_ranks.h"
#include "bench/operations/operation.h"
#include "bench/phases.h"

#define PRIVATE_KEY "bench.private"
#define QUALIFIED_KEY "bench.qualified"

enum {
    FENCES = 3
};

static uint32_t commit_items(bool with_new_keys)
{
    for (uint32_t item = 0; item < item_count(); item++) {
        pmix_key_t key;
        snprintf(key, sizeof(key), "bench.item.%u", with_new_keys ? item : 0);
        must(PMIx_Put(PMIX_GLOBAL, key, &NUMBER(item)), "PMIx_Put");
        must(PMIx_Commit(), "PMIx_Commit");
    }
    return item_count();
}

static uint32_t commit_new_keys(void)
{
    return commit_items(true);
}

static uint32_t commit_one_key(void)
{
    return commit_items(false);
}

static uint32_t fence_again(void)
{
    for (int fence = 0; fence < FENCES; fence++)
        measure_collecting_fence();
    return FENCES;
}

static uint32_t store_for_peers(void)
{
    for (pmix_rank_t rank = 0; rank < run->job.ranks; rank++)
        must(PMIx_Store_internal(&RANK(rank), PRIVATE_KEY, &NUMBER(rank)), "PMIx_Store_internal");
    return run->job.ranks;
}

static void store_once(void)
{
    if (local.index == 0)
        store_for_peers();
}

static uint32_t get_stored(void)
{
    for (pmix_rank_t rank = 0; rank < run->job.ranks; rank++)
        expect_number(RANK(rank), PRIVATE_KEY, NULL, 0, rank);
    return run->job.ranks;
}

static uint32_t refresh_stored(void)
{
    for (pmix_rank_t rank = run->job.local_ranks; rank < run->job.ranks; rank++)
        expect_published(rank, &FLAG(PMIX_GET_REFRESH_CACHE), 1);
    return run->job.ranks - run->job.local_ranks;
}

/* Open MPI 6 puts such a value for each communicator, with its context id as the qualifier. */
static pmix_info_t qualifier_of(uint32_t item)
{
    return (pmix_info_t){"bench.context", PMIX_INFO_QUALIFIER, NUMBER(item)};
}

static void commit_qualified(uint32_t item)
{
    pmix_info_t parts[] = {{QUALIFIED_KEY, .value = NUMBER(item)}, qualifier_of(item)};
    pmix_value_t value = {PMIX_DATA_ARRAY,
                          .data.darray = &(pmix_data_array_t){PMIX_INFO, 2, parts}};
    must(PMIx_Put(PMIX_GLOBAL, PMIX_QUALIFIED_VALUE, &value), "PMIx_Put");
    must(PMIx_Commit(), "PMIx_Commit");
}

static void expect_qualified(uint32_t item)
{
    pmix_info_t qualifier = qualifier_of(item);
    expect_number(RANK(1), QUALIFIED_KEY, &qualifier, 1, item);
}

static uint32_t commit_all_qualified(void)
{
    for (uint32_t item = 0; item < item_count(); item++)
        commit_qualified(item);
    return item_count();
}

static void prepare_qualified(void)
{
    if (local.index == 1)
        commit_all_qualified();
}

static uint32_t get_qualified(void)
{
    for (uint32_t item = 0; item < item_count(); item++)
        expect_qualified(item);
    return item_count();
}

/* One rank commits each value just before its neighbour reads it. */
static uint32_t exchange_qualified(void)
{
    for (uint32_t item = 0; item < item_count(); item++) {
        if (local.index == 1)
            commit_qualified(item);
        local_barrier();
        if (local.index == 0)
            expect_qualified(item);
    }
    return item_count();
}

const struct operation put_operations[] = {
    {"commit-new-key", AFTER_FENCE, FIRST_RANK, NULL, commit_new_keys},
    {"commit-same-key", AFTER_FENCE, FIRST_RANK, NULL, commit_one_key},
    {"fence-again", AFTER_FENCE, EVERY_RANK, NULL, fence_again},
    {"store-internal", AFTER_FENCE, FIRST_RANK, NULL, store_for_peers},
    {"get-stored", AFTER_FENCE, FIRST_RANK, store_once, get_stored},
    {"refresh-after-store", AFTER_FENCE, FIRST_RANK, store_once, refresh_stored},
    {"qualified-commit", AFTER_FENCE, FIRST_RANK, NULL, commit_all_qualified},
    {"qualified-get", AFTER_FENCE, FIRST_RANK, prepare_qualified, get_qualified},
    {"qualified-exchange", AFTER_FENCE, EVERY_RANK, NULL, exchange_qualified},
    {0},
};

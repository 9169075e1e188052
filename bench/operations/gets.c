/* Reading in the ways that the direct get does not cover, and reading what a job registered. */
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/gets.h"
#include "bench/job_data.h"
#include "bench/local_ranks.h"
#include "bench/operations/operation.h"
#include "bench/phases.h"

enum {
    FEW_CALLS = 10 /* for an operation that goes through the whole job */
};

pmix_value_t *get_value(pmix_proc_t proc, const char *key, const pmix_info_t *info, size_t count)
{
    pmix_value_t *value = NULL;
    must(PMIx_Get(&proc, key, info, count, &value), "PMIx_Get");
    if (!value)
        fail("PMIx_Get returned no value");
    return value;
}

void expect_number(pmix_proc_t proc, const char *key, const pmix_info_t *info, size_t count,
                   uint32_t expected)
{
    pmix_value_t *value = get_value(proc, key, info, count);
    if ((value->type != PMIX_UINT32 && value->type != PMIX_PROC_RANK) ||
        value->data.uint32 != expected)
        fail("wrong value for %s of rank %d", key, (int)proc.rank);
    PMIX_VALUE_RELEASE(value);
}

static void check_published(const struct query *query, const pmix_value_t *value)
{
    if (value->type != PMIX_BYTE_OBJECT || value->data.bo.size != run->job.value_size ||
        !value_matches(query->stamp, value->data.bo.bytes, value->data.bo.size))
        fail_on_value(query);
}

void expect_published(pmix_rank_t rank, const pmix_info_t *info, size_t count)
{
    struct query query = query_for_value(rank, 0);
    pmix_value_t *value = get_value(RANK(rank), query.key, info, count);
    check_published(&query, value);
    PMIX_VALUE_RELEASE(value);
}

static uint32_t get_remote_peers(const pmix_info_t *info, size_t count)
{
    for (pmix_rank_t rank = run->job.local_ranks; rank < run->job.ranks; rank++)
        expect_published(rank, info, count);
    return run->job.ranks - run->job.local_ranks;
}

static uint32_t get_plainly(void)
{
    return get_remote_peers(NULL, 0);
}

static void read_once(void)
{
    if (local.index == 0)
        get_plainly();
}

static uint32_t refresh_peers(void)
{
    return get_remote_peers(&FLAG(PMIX_GET_REFRESH_CACHE), 1);
}

static uint32_t get_with_scope(void)
{
    pmix_info_t scope = {PMIX_DATA_SCOPE, .value = {PMIX_SCOPE, .data.scope = PMIX_REMOTE}};
    return get_remote_peers(&scope, 1);
}

struct pending_get {
    struct query query;
    sem_t done;
};

static void receive_value(pmix_status_t status, pmix_value_t *value, void *argument)
{
    struct pending_get *get = argument;
    must(status, "PMIx_Get_nb");
    check_published(&get->query, value);
    sem_post(&get->done);
}

static uint32_t get_without_blocking(void)
{
    static struct pending_get get;
    sem_init(&get.done, 0, 0);
    for (pmix_rank_t rank = 0; rank < run->job.ranks; rank++) {
        pmix_proc_t proc = RANK(rank);
        get.query = query_for_value(rank, 0);
        must(PMIx_Get_nb(&proc, get.query.key, NULL, 0, receive_value, &get), "PMIx_Get_nb");
        sem_wait(&get.done);
    }
    return run->job.ranks;
}

static void expect_list(pmix_rank_t rank)
{
    pmix_value_t *list = get_value(RANK(rank), NULL, NULL, 0);
    if (list->type != PMIX_DATA_ARRAY || list->data.darray->size == 0)
        fail("a NULL key listed nothing of rank %d", (int)rank);
    PMIX_VALUE_RELEASE(list);
}

static uint32_t list_ranks(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        expect_list(sampled_rank(call));
    return CALLS;
}

/* One call has to do, since hash takes seconds for it on PMIx 4. */
static uint32_t get_from_any_rank(void)
{
    struct query query = query_for_value(run->job.ranks / 2, 0);
    pmix_value_t *value = get_value(RANK(PMIX_RANK_UNDEF), query.key, NULL, 0);
    check_published(&query, value);
    PMIX_VALUE_RELEASE(value);
    return 1;
}

static void expect_miss(pmix_rank_t rank, const pmix_info_t *info)
{
    pmix_value_t *value;
    if (PMIx_Get(&RANK(rank), "bench.absent", info, 1, &value) != PMIX_ERR_NOT_FOUND)
        fail("the get of an absent key did not miss");
}

static uint32_t miss_in_any_rank(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        expect_miss(PMIX_RANK_UNDEF, &FLAG(PMIX_OPTIONAL));
    return CALLS;
}

static uint32_t miss_in_server(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        expect_miss(sampled_rank(call), &FLAG(PMIX_IMMEDIATE));
    return CALLS;
}

static uint32_t get_reserved_keys(void)
{
    for (uint32_t call = 0; call < CALLS; call++) {
        pmix_rank_t rank = sampled_rank(call);
        expect_number(RANK(rank), PMIX_GLOBAL_RANK, NULL, 0, rank);
    }
    return CALLS;
}

static uint32_t get_of_other_job(void)
{
    pmix_proc_t proc = {OTHER_NSPACE, PMIX_RANK_WILDCARD};
    for (uint32_t call = 0; call < CALLS; call++)
        expect_number(proc, PMIX_JOB_SIZE, NULL, 0, run->job.ranks);
    return CALLS;
}

static uint32_t get_node_keys(void)
{
    pmix_info_t info[] = {FLAG(PMIX_NODE_INFO), {PMIX_NODEID, .value = {.type = PMIX_UINT32}}};
    for (uint32_t call = 0; call < CALLS; call++) {
        uint32_t node = info[1].value.data.uint32 = sampled_rank(call) / run->job.local_ranks;
        expect_number(RANK(PMIX_RANK_WILDCARD), PMIX_LOCAL_SIZE, info, 2,
                      job_ranks_on(&run->job, node));
    }
    return CALLS;
}

static uint32_t resolve_peers(void)
{
    for (uint32_t call = 0; call < CALLS; call++) {
        uint32_t node = sampled_rank(call) / run->job.local_ranks;
        char name[16];
        snprintf(name, sizeof(name), NODE_NAME_FORMAT, node);
        pmix_proc_t *procs;
        size_t count;
        must(PMIx_Resolve_peers(name, local.self.nspace, &procs, &count), "PMIx_Resolve_peers");
        if (count != job_ranks_on(&run->job, node))
            fail("%s has %zu peers", name, count);
        PMIX_PROC_FREE(procs, count);
    }
    return CALLS;
}

static uint32_t resolve_nodes(void)
{
    for (uint32_t call = 0; call < FEW_CALLS; call++) {
        char *names = NULL;
        must(PMIx_Resolve_nodes(local.self.nspace, &names), "PMIx_Resolve_nodes");
        if (!names || !*names)
            fail("the job has no nodes");
        free(names);
    }
    return FEW_CALLS;
}

/* This is counted as one call, since the launch is the operation. */
static uint32_t exchange_and_read(void)
{
    measure_collecting_fence();
    if (local.index == 0)
        get_plainly();
    return 1;
}

const struct operation get_operations[] = {
    {"refresh", AFTER_FENCE, FIRST_RANK, read_once, refresh_peers},
    {"direct-modex", BEFORE_FENCE, FIRST_RANK, NULL, get_plainly},
    {"get-scope", AFTER_FENCE, FIRST_RANK, NULL, get_with_scope},
    {"get-nonblocking", AFTER_FENCE, FIRST_RANK, NULL, get_without_blocking},
    {"get-null-key", AFTER_FENCE, FIRST_RANK, read_once, list_ranks},
    {"get-undefined-rank", WITH_OWN_KEYS, FIRST_RANK, read_once, get_from_any_rank},
    {"miss-undefined-rank", AFTER_FENCE, FIRST_RANK, read_once, miss_in_any_rank},
    {"miss-immediate", AFTER_FENCE, FIRST_RANK, NULL, miss_in_server},
    {"get-reserved-key", AFTER_FENCE, FIRST_RANK, NULL, get_reserved_keys},
    {"get-node-key", AFTER_FENCE, FIRST_RANK, NULL, get_node_keys},
    {"get-other-job", WITH_OTHER_JOB, FIRST_RANK, NULL, get_of_other_job},
    {"resolve-peers", AFTER_FENCE, FIRST_RANK, NULL, resolve_peers},
    {"resolve-nodes", AFTER_FENCE, FIRST_RANK, NULL, resolve_nodes},
    {"host-get", AFTER_FENCE, HOST, NULL, get_reserved_keys},
    {"one-rank-without-plugin", ONE_LACKS_PLUGIN, EVERY_RANK, NULL, exchange_and_read},
    {"all-ranks-without-plugin", ALL_LACK_PLUGIN, EVERY_RANK, NULL, exchange_and_read},
    {0},
};

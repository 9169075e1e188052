/* What a host does to a running job. */
#include <pmix_server.h>
#include <semaphore.h>

#include "bench/operations/operation.h"

#define HOST_KEY "bench.from.host"

static void register_update(int local_ranks, pmix_info_t *info)
{
    must(PMIx_server_register_nspace(RANK(0).nspace, local_ranks, info, 1, NULL, NULL),
         "PMIx_server_register_nspace");
}

/* A negative number of local ranks marks an update. */
static uint32_t update_ranks(void)
{
    for (uint32_t call = 0; call < CALLS; call++) {
        pmix_info_t parts[] = {
            {PMIX_RANK, .value = {PMIX_PROC_RANK, .data.rank = sampled_rank(call)}},
            {HOST_KEY, .value = NUMBER(call)}};
        pmix_data_array_t array = {PMIX_INFO, 2, parts};
        register_update(
            -1, &(pmix_info_t){PMIX_PROC_DATA, .value = {PMIX_DATA_ARRAY, .data.darray = &array}});
    }
    return CALLS;
}

static uint32_t register_again(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        register_update((int)run->job.local_ranks, &(pmix_info_t){HOST_KEY, .value = NUMBER(call)});
    return CALLS;
}

static uint32_t store_for_job(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        must(PMIx_Store_internal(&RANK(PMIX_RANK_WILDCARD), HOST_KEY, &NUMBER(call)),
             "PMIx_Store_internal");
    return CALLS;
}

static uint32_t store_for_ranks(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        must(PMIx_Store_internal(&RANK(sampled_rank(call)), HOST_KEY, &NUMBER(call)),
             "PMIx_Store_internal");
    return CALLS;
}

static void receive_modex(pmix_status_t status, char *data, size_t size, void *done)
{
    must(status, "PMIx_server_dmodex_request");
    if (!data || size < run->job.value_size)
        fail("a local rank's values are missing from its modex");
    sem_post(done);
}

/* Another node asks for a local rank's values. */
static uint32_t serve_modex(void)
{
    static sem_t done;
    sem_init(&done, 0, 0);
    for (uint32_t call = 0; call < CALLS; call++) {
        pmix_proc_t proc = RANK(call % run->job.local_ranks);
        must(PMIx_server_dmodex_request(&proc, receive_modex, &done), "PMIx_server_dmodex_request");
        sem_wait(&done);
    }
    return CALLS;
}

const struct operation host_operations[] = {
    {"host-update-rank", AFTER_FENCE, HOST, NULL, update_ranks},
    {"host-register-again", AFTER_FENCE, HOST, NULL, register_again},
    {"host-store-job", AFTER_FENCE, HOST, NULL, store_for_job},
    {"host-store-rank", AFTER_FENCE, HOST, NULL, store_for_ranks},
    {"host-serve-modex", AFTER_FENCE, HOST, NULL, serve_modex},
    {0},
};

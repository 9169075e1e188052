/* Prints how many allocations the server makes for SIZE changes to a job of SIZE nodes. Work that
 * lists the job for each change shows there, and unlike time, the count is the same in every run.
 */
#include <stdatomic.h>
#include <stdio.h>

#include "tests/gate/host.h"

void *__libc_malloc(size_t size);

static atomic_ulong allocations;

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

static pmix_info_t session_array(uint32_t universe)
{
    return array_of(PMIX_SESSION_INFO_ARRAY,
                    INFOS(info_of(PMIX_SESSION_ID, NUMBER(1)),
                          info_of(PMIX_UNIV_SIZE, NUMBER(universe)), info_of("key", NUMBER(1))));
}

static void pass_job_through_session(uint32_t number)
{
    pmix_nspace_t name;
    snprintf(name, sizeof name, "job%u", number);
    if (variant_is("session-array"))
        register_job(name, 1, 2, INFOS(session_array(number)));
    else if (variant_is("no-session"))
        register_job(name, 1, 2, INFOS(info_of(PMIX_UNIV_SIZE, NUMBER(4))));
    else
        register_job(
            name, 1, 2,
            INFOS(info_of(PMIX_SESSION_ID, NUMBER(1)), info_of(PMIX_UNIV_SIZE, NUMBER(number))));
    PMIx_server_deregister_nspace(name, NULL, NULL);
}

static void change(uint32_t number)
{
    pmix_info_t value = info_of("key", NUMBER(number)), node = info_of(PMIX_NODEID, NUMBER(number));
    if (variant_is("one-node")) {
        snprintf(value.key, sizeof value.key, "key%u", number);
        node.value = NUMBER(1);
    }
    if (variant_is("app-array"))
        register_again(INFOS(
            array_of(PMIX_APP_INFO_ARRAY, INFOS(info_of(PMIX_APPNUM, NUMBER(number)), value))));
    else if (variant_is("node-array") || variant_is("one-node"))
        store(PMIX_RANK_WILDCARD, array_of(PMIX_NODE_INFO_ARRAY, INFOS(node, value)));
    else if (variant_is("node-key"))
        store(PMIX_RANK_WILDCARD, info_of(PMIX_NODE_SIZE, NUMBER(number)));
    else if (variant_is("app-key"))
        store(PMIX_RANK_WILDCARD, info_of(PMIX_APP_SIZE, NUMBER(number)));
    else if (variant_is("session-key"))
        store(PMIX_RANK_WILDCARD, info_of(PMIX_UNIV_SIZE, NUMBER(number)));
    else
        pass_job_through_session(number);
}

static void count_allocations(void)
{
    uint32_t size = atoi(must_have(getenv("SIZE")));
    /* The second registration brings all nodes into hash. */
    for (int i = 0; i < 2; i++)
        register_job(JOB, 0, size, INFOS(session_array(0)));
    start_early_rank();
    allocations = 0;
    for (uint32_t number = 0; number < size; number++)
        change(number);
    printf("%lu allocations\n", (unsigned long)allocations);
    check_in_ranks();
}

static void check_size(void)
{
    expect(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, NO_INFOS,
           NUMBER(LOCAL_RANKS * atoi(must_have(getenv("SIZE")))));
}

const struct test_case cost_case = {"cost", count_allocations, check_size};

/*
 * Exchanges ever larger values, and prints after each fence one line of JSON that says where this
 * rank runs and where its segment's pages are. It fails if a peer's value is wrong or not yet in
 * that segment.
 */
#include "tests/numa/mappings.h"

#include <err.h>
#include <numa.h>
#include <pmix.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LABEL_SIZE = 32
};

static const size_t value_sizes[] = {64, 16 << 10, 256 << 10, 1 << 20};
static const char key[] = "placed";
static pmix_proc_t me;

static void check(pmix_status_t status, const char *what)
{
    if (status != PMIX_SUCCESS)
        errx(1, "rank %u: %s: %s", me.rank, what, PMIx_Error_string(status));
}

static pmix_value_t *get(pmix_rank_t rank, const char *name)
{
    pmix_proc_t owner = me;
    pmix_value_t *value;
    owner.rank = rank;
    check(PMIx_Get(&owner, name, NULL, 0, &value), name);
    return value;
}

static unsigned job_size(void)
{
    pmix_value_t *value = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    unsigned size = value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return size;
}

static void fence(void)
{
    bool yes = true;
    pmix_info_t collect;
    PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
    check(PMIx_Fence(NULL, 0, &collect, 1), "fence");
}

/* Starts with a label that no other rank or round has. The caller frees it. */
static char *value_of(pmix_rank_t rank, size_t size)
{
    char *bytes = malloc(size);
    if (!bytes)
        err(1, "malloc");
    memset(bytes, 'a' + (int)rank, size);
    snprintf(bytes, LABEL_SIZE, "rank %u, %zu bytes", rank, size);
    return bytes;
}

static void publish(size_t size)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {value_of(me.rank, size), size}};
    check(PMIx_Put(PMIX_GLOBAL, key, &value), "put");
    check(PMIx_Commit(), "commit");
    free(value.data.bo.bytes);
}

/* Looks in the segment first: a get might make the server deliver what the fence had not. */
static unsigned long check_peer(pmix_rank_t peer, size_t size)
{
    char *expected = value_of(peer, size);
    unsigned long segment = segment_holding(expected, LABEL_SIZE);
    if (!segment)
        errx(1, "rank %u: the segment lacks '%s' after the fence", me.rank, expected);

    pmix_value_t *value = get(peer, key);
    if (value->data.bo.size != size || memcmp(value->data.bo.bytes, expected, size) != 0)
        errx(1, "rank %u: wrong value for '%s'", me.rank, expected);
    PMIX_VALUE_RELEASE(value);
    free(expected);
    return segment;
}

static void report(unsigned round, unsigned long segment)
{
    unsigned pages[MAX_NODES] = {0};
    cpu_set_t cpus;
    count_segment_pages(pages);
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        err(1, "sched_getaffinity");

    printf("{\"rank\":%u,\"round\":%u,\"cpus\":%d,\"node\":%d,\"segment\":%lu,"
           "\"pages\":[%u,%u,%u,%u]}\n",
           me.rank, round, CPU_COUNT(&cpus), numa_node_of_cpu(sched_getcpu()), segment, pages[0],
           pages[1], pages[2], pages[3]);
    fflush(stdout);
}

static void run_round(unsigned round)
{
    publish(value_sizes[round]);
    fence();

    /* Any get moves a reader to the segment's newest generation. */
    unsigned peers = job_size();
    unsigned long segment = 0;
    for (pmix_rank_t peer = 0; peer < peers; peer++)
        segment = check_peer(peer, value_sizes[round]);
    report(round, segment);
    fence();
}

int main(void)
{
    check(PMIx_Init(&me, NULL, 0), "init");
    for (unsigned round = 0; round < sizeof value_sizes / sizeof *value_sizes; round++)
        run_round(round);
    check(PMIx_Finalize(NULL, 0), "finalize");
    return EXIT_SUCCESS;
}

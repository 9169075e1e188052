/* Every rank publishes an address and connects to all its peers. It reads their addresses in place
 * where shmstore has them, and with PMIx_Get otherwise, so it runs under any store.
 *
 *     cc wire_up.c -o wire-up $(pkg-config --cflags --libs shmstore pmix)
 *     shmstore run -- mpirun -n 4 ./wire-up
 */
#include <pmix.h>
#include <shmstore.h>
#include <stdio.h>
#include <stdlib.h>

#define ADDRESS_KEY "example.address"

struct address {
    uint64_t queue;
    uint32_t rank;
    uint32_t port;
};

static pmix_proc_t self;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "wire-up: %s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

/* Stands for a network library's call. A view is aligned for the struct. */
static void connect_to(uint32_t peer, const void *bytes, size_t size)
{
    const struct address *address = bytes;
    require(size == sizeof(*address) && address->rank == peer, "connecting");
}

static void publish_address(void)
{
    struct address mine = {.queue = 1, .rank = self.rank, .port = 5000 + self.rank};
    pmix_value_t value = {PMIX_BYTE_OBJECT, .data.bo = {(char *)&mine, sizeof(mine)}};
    require(PMIx_Put(PMIX_GLOBAL, ADDRESS_KEY, &value) == PMIX_SUCCESS, "PMIx_Put");
    require(PMIx_Commit() == PMIX_SUCCESS, "PMIx_Commit");

    /* A view never waits, so bring all addresses to the node first. */
    pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    require(PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS, "PMIx_Fence");
}

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
    pmix_proc_t proc = self;
    pmix_value_t *value;
    proc.rank = rank;
    require(PMIx_Get(&proc, key, NULL, 0, &value) == PMIX_SUCCESS, "PMIx_Get");
    return value;
}

/* Returns how many addresses it read in place. */
static uint32_t connect_to_all(uint32_t ranks)
{
    shmstore_bytes *views = calloc(ranks, sizeof(*views));
    require(views != NULL, "calloc");

    /* Whatever goes wrong here leaves some views, or all, with no data. */
    shmstore_handle *handle;
    if (shmstore_open(NULL, ADDRESS_KEY, &handle) == SHMSTORE_OK)
        shmstore_view_range(handle, 0, ranks, views);

    uint32_t in_place = 0;
    for (uint32_t peer = 0; peer < ranks; peer++) {
        if (views[peer].data != NULL) {
            connect_to(peer, views[peer].data, views[peer].size);
            in_place++;
        } else {
            pmix_value_t *copy = get(peer, ADDRESS_KEY);
            connect_to(peer, copy->data.bo.bytes, copy->data.bo.size);
            PMIX_VALUE_RELEASE(copy);
        }
    }
    shmstore_release(handle);
    free(views);
    return in_place;
}

int main(void)
{
    require(PMIx_Init(&self, NULL, 0) == PMIX_SUCCESS, "PMIx_Init");
    pmix_value_t *size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    uint32_t ranks = size->data.uint32;
    PMIX_VALUE_RELEASE(size);

    publish_address();
    uint32_t in_place = connect_to_all(ranks);
    printf("rank %u read %u addresses in place and %u with PMIx_Get\n", self.rank, in_place,
           ranks - in_place);

    require(PMIx_Fence(NULL, 0, NULL, 0) == PMIX_SUCCESS, "PMIx_Fence");
    require(PMIx_Finalize(NULL, 0) == PMIX_SUCCESS, "PMIx_Finalize");
    return EXIT_SUCCESS;
}

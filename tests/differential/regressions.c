/* regressions CASE [ARGUMENT]
 * Short programs in which a stale or lost value shows. Each runs under the launcher on two nodes of
 * two ranks, and exits with a message at the first wrong value. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/differential/lock_boundaries.h"
#include "tests/host/literals.h"
#include "tests/host/must.h"
#include "tests/host/requests.h"
#include "tests/host/segment.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    REMOTE_RANK = 3 /* as rank 0 sees it */
};

static pmix_proc_t self;

static pmix_proc_t proc_of(pmix_rank_t rank)
{
    pmix_proc_t proc = self;
    proc.rank = rank;
    return proc;
}

static void publish(const char *key, pmix_value_t value)
{
    MUST(PMIx_Put(PMIX_GLOBAL, key, &value));
    MUST(PMIx_Commit());
}

static void fence(bool collects)
{
    pmix_info_t info = info_of(PMIX_COLLECT_DATA, FLAG);
    MUST(PMIx_Fence(NULL, 0, collects ? &info : NULL, collects));
}

static void tell_host(const pmix_info_t directives[], size_t count)
{
    pmix_info_t *results = NULL;
    size_t result_count = 0;
    MUST(PMIx_Job_control(NULL, 0, directives, count, &results, &result_count));
}

static void expect(pmix_rank_t rank, const char *key, const pmix_info_t info[], size_t count,
                   pmix_value_t expected)
{
    pmix_proc_t proc = proc_of(rank);
    pmix_value_t *value;
    pmix_status_t status = PMIx_Get(&proc, key, info, count, &value);
    if (status != PMIX_SUCCESS || !value)
        errx(1, "rank %u got %s for %s", self.rank, PMIx_Error_string(status), key);
    if (value->type != expected.type ||
        (value->type == PMIX_STRING ? strcmp(value->data.string, expected.data.string) != 0
                                    : value->data.uint32 != expected.data.uint32))
        errx(1, "rank %u got %s for %s, not %s", self.rank, PMIx_Value_string(value), key,
             PMIx_Value_string(&expected));
    PMIX_VALUE_RELEASE(value);
}

/* A refresh of a key that the host has registered must not freeze the rank's puts. */
static void refresh_registered_key(const char *key)
{
    pmix_info_t refresh = info_of(PMIX_GET_REFRESH_CACHE, FLAG);
    for (uint32_t round = 1; round <= 3; round++) {
        publish("round", NUMBER(round));
        fence(true);
        pmix_proc_t peer = proc_of(self.rank ^ 2);
        pmix_value_t *value;
        expect(peer.rank, "round", NULL, 0, NUMBER(round));
        if (PMIx_Get(&peer, key, &refresh, 1, &value) == PMIX_SUCCESS)
            PMIX_VALUE_RELEASE(value);
        fence(false);
    }
}

/* The remote rank is restarted beside ranks 0 and 1, and commits a new value. */
static void move_rank(const char *unused)
{
    (void)unused;
    if (!getenv("LAUNCH_RESTARTED")) {
        publish("life", NUMBER(1));
        fence(true);
        expect(REMOTE_RANK, "life", NULL, 0, NUMBER(1));
        fence(false);
        if (self.rank == REMOTE_RANK) {
            MUST(PMIx_Finalize(NULL, 0));
            fclose(must_have(fopen("ended", "we")));
            exit(0);
        }
        while (access("ended", F_OK) != 0)
            usleep(1000);
        pmix_info_t move[] = {
            info_of(LAUNCH_MOVE, (pmix_value_t){PMIX_PROC_RANK, .data.rank = REMOTE_RANK}),
            info_of("node", NUMBER(0))};
        tell_host(move, COUNT(move));
    } else {
        publish("life", NUMBER(2));
    }
    fence(false);
    pmix_info_t refresh = info_of(PMIX_GET_REFRESH_CACHE, FLAG);
    if (self.rank < 2)
        expect(REMOTE_RANK, "life", &refresh, self.rank, NUMBER(2));
    fence(true);
    expect(REMOTE_RANK, "life", NULL, 0, NUMBER(2));
}

static _Atomic int boundaries_left;

/* Lets rank 1 overflow the segment while rank 0 waits at a boundary. */
void at_lock_boundary(void)
{
    if (boundaries_left == 0 || --boundaries_left > 0)
        return;
    fclose(must_have(fopen("paused", "we")));
    while (access("overflowed", F_OK) != 0)
        usleep(1000);
}

/* The segment is abandoned at the given lock boundary of a get that needs a direct modex. */
static void abandon_during_get(const char *boundary)
{
    static char large[2 << 20];
    publish("small", NUMBER(self.rank));
    fence(false);
    if (self.rank == 0) {
        boundaries_left = atoi(boundary);
        expect(REMOTE_RANK, "small", NULL, 0, NUMBER(REMOTE_RANK));
        printf("the get %s\n", boundaries_left > 0 ? "had ended" : "was interrupted");
        boundaries_left = 0;
        fclose(must_have(fopen("paused", "we")));
    } else if (self.rank == 1) {
        while (access("paused", F_OK) != 0)
            usleep(1000);
        publish("large", (pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {large, sizeof large}});
        fclose(must_have(fopen("overflowed", "we")));
    }
    fence(false);
    expect(REMOTE_RANK, "small", NULL, 0, NUMBER(REMOTE_RANK));
}

/* Rank 0 reads two ranks' puts. Then a fence replaces them, and overflows every segment. */
static void read_before_fallback(const char *unused)
{
    (void)unused;
    static char large[2 << 20];
    pmix_info_t optional = info_of(PMIX_OPTIONAL, FLAG);
    publish("first", NUMBER(self.rank));
    publish("round", NUMBER(1));
    fence(true);
    for (pmix_rank_t rank = 1; self.rank == 0 && rank <= REMOTE_RANK; rank += 2)
        expect(rank, "round", NULL, 0, NUMBER(1));
    fence(false);
    publish("large", (pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {large, sizeof large}});
    publish("round", NUMBER(2));
    fence(true);
    for (pmix_rank_t rank = 1; self.rank == 0 && rank <= REMOTE_RANK; rank += 2) {
        expect(rank, "first", &optional, 1, NUMBER(rank));
        expect(rank, "round", NULL, 0, NUMBER(2));
        expect(rank, "round", &optional, 1, NUMBER(2));
    }
    expect(self.rank, "round", NULL, 0, NUMBER(2));
}

static void store_on_host(const char *key, pmix_value_t value)
{
    pmix_proc_t job = proc_of(PMIX_RANK_WILDCARD);
    pmix_info_t store[] = {info_of(LAUNCH_STORE, (pmix_value_t){PMIX_PROC, .data.proc = &job}),
                           info_of(key, value)};
    tell_host(store, COUNT(store));
}

static void store_lone_keys_twice(const char *unused)
{
    (void)unused;
    for (uint32_t round = 1; round <= 2; round++) {
        store_on_host(PMIX_NODE_SIZE, NUMBER(100 + round));
        store_on_host(PMIX_APP_SIZE, NUMBER(200 + round));
        store_on_host(PMIX_WDIR, TEXT(round == 1 ? "/first" : "/second"));
        fence(false);
    }
    expect(PMIX_RANK_WILDCARD, PMIX_NODE_SIZE, NULL, 0, NUMBER(102));
    expect(PMIX_RANK_WILDCARD, PMIX_APP_SIZE, NULL, 0, NUMBER(202));
    expect(PMIX_RANK_WILDCARD, PMIX_WDIR, NULL, 0, TEXT("/second"));
}

static void store_node_array(pmix_info_t parts[], size_t count)
{
    pmix_data_array_t array = {PMIX_INFO, count, parts};
    store_on_host(PMIX_NODE_INFO_ARRAY, (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
}

/* A node that was known by its name alone gets an array with both name and id. */
static void name_node_twice(const char *unused)
{
    (void)unused;
    pmix_info_t name = info_of(PMIX_HOSTNAME, TEXT("spare")), id = info_of(PMIX_NODEID, NUMBER(9));
    store_node_array((pmix_info_t[]){name, info_of("first", NUMBER(1))}, 2);
    store_node_array((pmix_info_t[]){name, id, info_of("second", NUMBER(2))}, 3);
    for (size_t i = 0; i < 2; i++) {
        pmix_info_t node[] = {info_of(PMIX_NODE_INFO, FLAG), i == 0 ? name : id,
                              info_of(PMIX_OPTIONAL, FLAG)};
        expect(PMIX_RANK_WILDCARD, "first", node, COUNT(node), NUMBER(1));
        expect(PMIX_RANK_WILDCARD, "second", node, COUNT(node), NUMBER(2));
    }
}

/* The server's reply has the neighbour's remote values, which the segment never holds. */
static void keep_private_value(const char *unused)
{
    (void)unused;
    MUST(PMIx_Put(PMIX_REMOTE, "other", &NUMBER(1)));
    MUST(PMIx_Put(PMIX_REMOTE, "kept", &NUMBER(1)));
    MUST(PMIx_Commit());
    fence(false);
    pmix_proc_t neighbour = proc_of(self.rank ^ 1);
    MUST(PMIx_Store_internal(&neighbour, "kept", &NUMBER(2)));
    pmix_info_t remote[] = {
        info_of(PMIX_DATA_SCOPE, (pmix_value_t){PMIX_SCOPE, .data.scope = PMIX_REMOTE}),
        info_of(PMIX_IMMEDIATE, FLAG)};
    expect(neighbour.rank, "other", remote, COUNT(remote), NUMBER(1));
    expect(neighbour.rank, "kept", NULL, 0, NUMBER(2));
}

static void update_job_key(const char *unused)
{
    (void)unused;
    store_on_host("host.job", TEXT("updated"));
    pmix_info_t optional = info_of(PMIX_OPTIONAL, FLAG);
    expect(PMIX_RANK_UNDEF, "host.job", &optional, 1, TEXT("updated"));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } cases[] = {{"refresh", refresh_registered_key}, {"move", move_rank},
                 {"abandon", abandon_during_get},     {"lone-keys", store_lone_keys_twice},
                 {"node-array", name_node_twice},     {"private", keep_private_value},
                 {"job-key", update_job_key},         {"kept", read_before_fallback}};
    for (size_t i = 0; argc > 1 && i < COUNT(cases); i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        MUST(PMIx_Init(&self, NULL, 0));
        cases[i].run(argv[2]);
        printf("rank %u is right, and uses %s\n", self.rank,
               maps_a_segment() ? "a segment" : "hash");
        fence(false);
        MUST(PMIx_Finalize(NULL, 0));
        return 0;
    }
    errx(2, "usage: regressions CASE [ARGUMENT]");
}

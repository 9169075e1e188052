/* Changes that the host makes after a job's registration. */
#include <limits.h>
#include <stdio.h>

#include "tests/gate/host.h"
#include "tests/host/server.h"

enum {
    NODES = 64,
    LARGE = 32 << 10, /* a value for each node then takes twice the tests' max_size */
};

static pmix_value_t value_of(const char *age, uint32_t number)
{
    static char text[LARGE];
    snprintf(text, sizeof text, "%s %0*u", age, strcmp(age, "new") == 0 ? LARGE - 8 : 1, number);
    return TEXT(text);
}

/* The variant is the unit: a rank, a node or an app. Each has that number. */
static pmix_info_t array_with(const char *age, uint32_t number)
{
    pmix_info_t value = info_of("where", value_of(age, number));
    char hostname[32];
    snprintf(hostname, sizeof hostname, NODE_NAME, number);
    if (variant_is("node"))
        return array_of(PMIX_NODE_INFO_ARRAY, INFOS(info_of(PMIX_HOSTNAME, TEXT(hostname)),
                                                    info_of(PMIX_NODEID, NUMBER(number)), value));
    if (variant_is("app"))
        return array_of(PMIX_APP_INFO_ARRAY, INFOS(info_of(PMIX_APPNUM, NUMBER(number)), value));
    return array_of(PMIX_PROC_DATA, INFOS(info_of(PMIX_RANK, RANK(number)), value));
}

static void check_new_values(void)
{
    bool of_node = variant_is("node");
    for (uint32_t i = 0; i < NODES; i++) {
        pmix_info_t member[] = {info_of(of_node ? PMIX_NODE_INFO : PMIX_APP_INFO, FLAG),
                                info_of(of_node ? PMIX_NODEID : PMIX_APPNUM, NUMBER(i))};
        if (variant_is("rank"))
            expect(i, "where", NO_INFOS, value_of("new", i));
        else
            expect(PMIX_RANK_WILDCARD, "where", member, COUNT(member), value_of("new", i));
    }
}

static void check_nothing(void)
{
}

/* Under hash, a rank that is already running keeps the old values. So it does after a fallback. */
static void check_overflow(void)
{
    bool is_early =
        variant_has("early") && !is_host() && strcmp(must_have(getenv("PMIX_RANK")), "0") == 0;
    if (!is_early)
        check_new_values();
}

static void overflow(void)
{
    static pmix_info_t arrays[NODES];
    for (uint32_t i = 0; i < NODES; i++)
        arrays[i] = array_with("old", i);
    register_job(JOB, 0, NODES, arrays, NODES);
    if (variant_has("early"))
        start_early_rank();
    for (uint32_t i = 0; i < NODES; i++) {
        arrays[i] = array_with("new", i);
        if (variant_has("value"))
            store(i, info_of("where", value_of("new", i)));
        else if (variant_has("array"))
            store(PMIX_RANK_WILDCARD, arrays[i]);
    }
    if (variant_has("registration"))
        register_again(arrays, NODES);
    check_new_values();
    check_in_ranks();
}

const struct test_case overflow_case = {"overflow", overflow, check_overflow};

static void check_session(void)
{
    /* Before PMIx 7, hash lets no array replace a session's value. */
    bool replaces = variant_is("keys") || PMIX_VERSION_MAJOR >= 7;
    expect(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE, NO_INFOS, NUMBER(replaces ? 108 : 100));
    expect(PMIX_RANK_WILDCARD, PMIX_CLUSTER_ID, NO_INFOS, TEXT("added"));
}

#define SESSION(id, size)                                                                          \
    info_of(PMIX_SESSION_ID, NUMBER(id)), info_of(PMIX_UNIV_SIZE, NUMBER(size))

static void change_session(void)
{
    register_job(JOB, 0, variant_has("one-node") ? 1 : 4, INFOS(SESSION(1, 100)));
    start_early_rank();
    pmix_info_t change[] = {SESSION(1, 108), info_of(PMIX_CLUSTER_ID, TEXT("added"))};
    pmix_info_t array = array_of(PMIX_SESSION_INFO_ARRAY, change, COUNT(change));
    uint32_t first_node = variant_has("elsewhere"), nodes = variant_has("tiny") ? 1 : 2;
    if (variant_is("keys"))
        register_job("second", first_node, nodes, change, COUNT(change));
    else if (variant_is("array"))
        register_job("second", first_node, nodes, &array, 1);
    else if (variant_is("store"))
        MUST(PMIx_Store_internal(&(pmix_proc_t){"second", PMIX_RANK_WILDCARD}, array.key,
                                 &array.value));
#if PMIX_VERSION_MAJOR >= 7
    if (variant_is("session")) {
        MUST(PMIx_server_register_session(1, change + 1, COUNT(change) - 1, NULL, NULL));
        PMIx_server_deregister_session(1, NULL, NULL);
    }
#endif
    register_job("other", 1, 2, INFOS(SESSION(2, 999)));
    check_session();
    check_in_ranks();
}

const struct test_case session_case = {"session", change_session, check_session};

static void check_odd_arrays(void)
{
    if (variant_is("second-id")) {
        for (uint32_t id = 0; id <= 9; id += 9)
            expect(PMIX_RANK_WILDCARD, "key",
                   INFOS(info_of(PMIX_NODE_INFO, FLAG), info_of(PMIX_NODEID, NUMBER(id))),
                   NUMBER(id));
    } else {
        expect(PMIX_RANK_WILDCARD, "key",
               INFOS(info_of(PMIX_APP_INFO, FLAG), info_of(PMIX_APPNUM, NUMBER(0))), NUMBER(2));
    }
}

static pmix_info_t own_node_with_id(uint32_t id)
{
    return array_of(PMIX_NODE_INFO_ARRAY,
                    INFOS(info_of(PMIX_HOSTNAME, TEXT("node0")), info_of(PMIX_NODEID, NUMBER(id)),
                          info_of("key", NUMBER(id))));
}

/* An app may have nodes of its own, which ranks are not sent. */
static void store_odd_arrays(void)
{
    pmix_info_t app = info_of(PMIX_APPNUM, NUMBER(0));
    pmix_info_t node = variant_is("nameless-in-app")
                           ? array_of(PMIX_NODE_INFO_ARRAY, INFOS(info_of(PMIX_NODEID, NUMBER(0))))
                           : own_node_with_id(0);
    if (variant_is("second-id"))
        register_job(JOB, 0, 2, &node, 1);
    else
        register_job(JOB, 0, 2, INFOS(array_of(PMIX_APP_INFO_ARRAY, INFOS(app, node))));
    start_early_rank();
    store(PMIX_RANK_WILDCARD,
          variant_is("second-id")
              ? own_node_with_id(9)
              : array_of(PMIX_APP_INFO_ARRAY, INFOS(app, info_of("key", NUMBER(2)))));
    check_in_ranks();
}

const struct test_case odd_arrays_case = {"odd-arrays", store_odd_arrays, check_odd_arrays};

static void spoil_in_segment(const char *text)
{
    FILE *maps = must_have(fopen("/proc/self/maps", "re"));
    char line[PATH_MAX], *start, *end, *found = NULL;
    while (found == NULL && fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:shmstore") && sscanf(line, "%p-%p", &start, &end) == 2)
            found = memmem(start, end - start, text, strlen(text));
    fclose(maps);
    if (found == NULL)
        errx(1, "no segment has the value");
    *found = '?';
}

/* Changes the value in the variable SPOILT behind the back of the server. */
static void part_from_hash(void)
{
    pmix_info_t value = info_of("key", TEXT("in the rank"));
    register_job(JOB, 0, 2,
                 INFOS(info_of("key", TEXT("in the job")), info_of(PMIX_WDIR, TEXT("in the app")),
                       info_of(PMIX_CLUSTER_ID, TEXT("in the session")),
                       info_of(PMIX_LOCAL_CPUSETS, TEXT("in the node")),
                       array_of(PMIX_PROC_DATA, INFOS(info_of(PMIX_RANK, RANK(1)), value))));
    start_early_rank();
    store(PMIX_RANK_WILDCARD, info_of("before", NUMBER(1)));
    puts("spoiling");
    spoil_in_segment(must_have(getenv("SPOILT")));
    store(PMIX_RANK_WILDCARD, info_of("after", NUMBER(1)));
    check_in_ranks();
}

const struct test_case audit_case = {"audit", part_from_hash, check_nothing};

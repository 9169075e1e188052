/* Registrations that a copy from the segment cannot reproduce, or that hash gets wrong. */
#include <stdio.h>

#include "tests/gate/host.h"
#include "tests/host/server.h"

enum {
    NODES = 3
};

static void check_nodes(void)
{
    if (!is_host())
        expect(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS, NO_INFOS, TEXT("0,1"));
    for (uint32_t node = 0; node < NODES; node++) {
        char hostname[32], peers[32];
        snprintf(hostname, sizeof hostname, NODE_NAME, node);
        snprintf(peers, sizeof peers, "%u,%u", 2 * node, 2 * node + 1);
        pmix_info_t name = info_of(PMIX_HOSTNAME, TEXT(hostname));
        expect_of_node(name, PMIX_LOCAL_PEERS, TEXT(peers));
        expect_of_node(name, PMIX_LOCALLDR, RANK(2 * node));
        if (variant_is("rank-data"))
            expect_of_node(info_of(PMIX_NODEID, NUMBER(node + 1)), PMIX_LOCAL_PEERS, TEXT(peers));
    }
}

/* Open MPI 4 gives the id 0 to the node of mpirun, also if that has no ranks and is in no map. */
static void count_from_login_node(void)
{
    pmix_info_t info[3 + LOCAL_RANKS * NODES] = {info_of(PMIX_NODEID, NUMBER(1)),
                                                 info_of(PMIX_LOCAL_PEERS, TEXT("0,1"))};
    size_t count = 2;
    for (pmix_rank_t rank = 0; variant_is("rank-data") && rank < LOCAL_RANKS * NODES; rank++)
        info[count++] = array_of(PMIX_PROC_DATA, INFOS(info_of(PMIX_RANK, RANK(rank)),
                                                       info_of(PMIX_NODEID, NUMBER(rank / 2 + 1))));
    if (variant_is("through-hash")) /* for a rank that the job lacks */
        info[count++] = array_of(PMIX_PROC_DATA, INFOS(info_of(PMIX_RANK, RANK(99))));
    register_job(JOB, 0, NODES, info, count);
    check_nodes();
    check_in_ranks();
}

const struct test_case node_ids_case = {"node-ids", count_from_login_node, check_nodes};

#define NODE1 info_of(PMIX_HOSTNAME, TEXT("node1")), info_of(PMIX_NODEID, NUMBER(1))
#define TWICE info_of("key", NUMBER(1)), info_of("key", NUMBER(2))

static void check_arrays(void)
{
    pmix_info_t node = info_of(PMIX_HOSTNAME, TEXT("node1"));
    /* A rank is sent only the last list of aliases, and rounded numbers. */
    pmix_value_t tiny = REAL(is_host() ? 1e-9 : 0);
    expect_of_node(node, PMIX_LOCAL_PEERS, TEXT("2,3"));
    if (variant_is("aliases")) {
        expect_of_node(info_of(PMIX_HOSTNAME, TEXT(is_host() ? "a" : "b")), "first", NUMBER(1));
        expect_of_node(info_of(PMIX_HOSTNAME, TEXT("b")), "key", NUMBER(2));
    } else if (variant_is("twice")) {
        expect_of_node(node, "key", NUMBER(1));
        expect(PMIX_RANK_WILDCARD, "key",
               INFOS(info_of(PMIX_APP_INFO, FLAG), info_of(PMIX_APPNUM, NUMBER(0))), NUMBER(1));
    } else {
        expect_of_node(node, "real", tiny);
        expect(3, "real", NO_INFOS, tiny);
        expect(4, "real", NO_INFOS, tiny);
        expect(5, "real", NO_INFOS, NUMBER(5));
    }
}

static pmix_info_t real_of_rank(pmix_rank_t rank, pmix_value_t value)
{
    return array_of(PMIX_PROC_DATA, INFOS(info_of(PMIX_RANK, RANK(rank)), info_of("real", value)));
}

static void register_arrays(void)
{
    if (variant_is("aliases")) {
        pmix_info_t first[] = {NODE1, info_of(PMIX_HOSTNAME_ALIASES, TEXT("a")),
                               info_of("first", NUMBER(1)), info_of("key", NUMBER(1))};
        pmix_info_t second[] = {NODE1, info_of(PMIX_HOSTNAME_ALIASES, TEXT("b")),
                                info_of("key", NUMBER(2))};
        register_job(
            JOB, 0, 2,
            INFOS(array_of(PMIX_NODE_INFO_ARRAY, INFOS(info_of(PMIX_HOSTNAME, TEXT("node0")))),
                  array_of(PMIX_NODE_INFO_ARRAY, first, COUNT(first)),
                  array_of(PMIX_NODE_INFO_ARRAY, second, COUNT(second))));
    } else if (variant_is("twice")) {
        register_job(
            JOB, 0, NODES,
            INFOS(array_of(PMIX_NODE_INFO_ARRAY, INFOS(NODE1, TWICE)),
                  array_of(PMIX_APP_INFO_ARRAY, INFOS(info_of(PMIX_APPNUM, NUMBER(0)), TWICE))));
    } else {
        register_job(
            JOB, 0, NODES,
            INFOS(array_of(PMIX_NODE_INFO_ARRAY, INFOS(NODE1, info_of("real", REAL(1e-9)))),
                  real_of_rank(3, REAL(1e-9)), real_of_rank(5, REAL(1e-9)),
                  real_of_rank(5, NUMBER(5))));
        store(4, info_of("real", REAL(1e-9)));
    }
    check_arrays();
    check_in_ranks();
    check_arrays();
}

const struct test_case arrays_case = {"arrays", register_arrays, check_arrays};

static void check_own_put(void)
{
    MUST(PMIx_Put(PMIX_GLOBAL, "key", &NUMBER(1)));
    MUST(PMIx_Commit());
    expect(atoi(must_have(getenv("PMIX_RANK"))), "key", NO_INFOS, NUMBER(1));
}

static void register_no_values(void)
{
    if (variant_is("nothing"))
        register_again(NO_INFOS);
    else if (variant_is("no-data"))
        register_again(INFOS(info_of(PMIX_REGISTER_NODATA, FLAG)));
    else if (variant_is("node-key"))
        register_again(INFOS(info_of(PMIX_LOCAL_SIZE, NUMBER(LOCAL_RANKS))));
    else
        register_again(INFOS(
            array_of(PMIX_JOB_INFO_ARRAY, INFOS(info_of(PMIX_JOB_SIZE, NUMBER(LOCAL_RANKS))))));
    check_in_ranks();
}

const struct test_case empty_case = {"empty", register_no_values, check_own_put};

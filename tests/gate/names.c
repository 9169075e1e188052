/* Maps and names in unusual forms. This node always has the ranks 0 and 1, and another 2 and 3. */
#include <sys/wait.h>
#include <unistd.h>

#include "adapter/libpmix.h"
#include "tests/gate/host.h"

#define NAMED(hostname) info_of(PMIX_HOSTNAME, TEXT(hostname))
#define NUMBERED(id) info_of(PMIX_NODEID, NUMBER(id))
#define MAPS(nodes, ranks) info_of(PMIX_NODE_MAP, TEXT(nodes)), info_of(PMIX_PROC_MAP, TEXT(ranks))

static char *other_node(void)
{
    return variant_is("addresses") ? "10.0.0.2" : "node1";
}

static void check_names(void)
{
    if (!is_host()) /* which before PMIx 7 finds nothing in a job's array, with any store */
        expect(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, NO_INFOS, NUMBER(4));
    expect(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS, NO_INFOS, TEXT("0,1"));
    expect_of_node(NAMED(other_node()), PMIX_LOCAL_PEERS, TEXT("2,3"));
    expect_of_node(NAMED(other_node()), PMIX_LOCALLDR, RANK(2));
    expect(3, PMIX_LOCAL_RANK, NO_INFOS, (pmix_value_t){PMIX_UINT16, .data.uint16 = 1});
    if (variant_is("no-ranks")) {
        expect_of_node(NAMED("idle"), PMIX_LOCAL_SIZE, NUMBER(0));
        expect_of_node(NUMBERED(2), PMIX_LOCAL_PEERS, TEXT("2,3"));
        expect(PMIX_RANK_WILDCARD, PMIX_NODE_LIST, NO_INFOS, TEXT("node0,node1"));
    } else if (variant_is("job-array")) {
        expect_of_node(NAMED("node1-ib"), "key", NUMBER(1));
        expect(2, "key", NO_INFOS, NUMBER(2));
    } else if (variant_is("renamed")) {
        expect(PMIX_RANK_WILDCARD, PMIX_NODE_SIZE, NO_INFOS, NUMBER(7));
        expect_of_node(NAMED("mine"), PMIX_LOCAL_PEERS, TEXT("0,1"));
    } else if (variant_is("ids-only")) {
        expect_of_node(NAMED("node0"), "key", NUMBER(0));
        expect_of_node(NAMED("node1"), "key", NUMBER(1));
        expect_of_node(NUMBERED(1), "key", NUMBER(1));
        expect_of_node(NUMBERED(1), PMIX_LOCAL_PEERS, TEXT("2,3"));
    }
}

/* As libpmix does for Slurm, which prepares each task in a child. The child has no segment. */
static void fetch_in_child(void)
{
    if (fork() == 0) {
        pmix_cb_t request;
        pmix_status_t status;
        PMIX_CONSTRUCT(&request, pmix_cb_t);
        request.proc = &(pmix_proc_t){JOB, 1};
        request.key = PMIX_LOCAL_RANK;
        PMIX_GDS_FETCH_KV(status, pmix_globals.mypeer, &request);
        _exit(status != PMIX_SUCCESS);
    }
    int status;
    if (wait(&status) < 0 || status != 0)
        errx(1, "a forked child does not find its local rank");
}

static pmix_info_t node_with_peers(char *hostname, char *peers, pmix_rank_t leader)
{
    return array_of(PMIX_NODE_INFO_ARRAY,
                    INFOS(NAMED(hostname), info_of(PMIX_LOCAL_PEERS, TEXT(peers)),
                          info_of(PMIX_LOCALLDR, RANK(leader))));
}

static pmix_info_t second_rank_of_node(pmix_rank_t rank)
{
    return array_of(PMIX_PROC_DATA,
                    INFOS(info_of(PMIX_RANK, RANK(rank)),
                          info_of(PMIX_LOCAL_RANK, (pmix_value_t){PMIX_UINT16, .data.uint16 = 1})));
}

static pmix_info_t node_without_name(uint32_t id)
{
    return array_of(PMIX_NODE_INFO_ARRAY, INFOS(NUMBERED(id), info_of("key", NUMBER(id))));
}

/* The arrays tell what the maps would. `first` is a further value. */
static void register_arrays(pmix_info_t first)
{
    register_again(INFOS(first, info_of(PMIX_JOB_SIZE, NUMBER(4)),
                         node_with_peers("node0", "0,1", 0), node_with_peers("node1", "2,3", 2),
                         second_rank_of_node(1), second_rank_of_node(3)));
}

static void register_names(void)
{
    pmix_info_t size = info_of(PMIX_JOB_SIZE, NUMBER(4)),
                peers = info_of(PMIX_LOCAL_PEERS, TEXT("0,1")),
                node_size = info_of(PMIX_NODE_SIZE, NUMBER(7));
    if (variant_is("no-ranks")) {
        register_again(INFOS(MAPS("node0,idle,node1", "0,1;;2,3")));
    } else if (variant_is("empty-elements")) {
        register_again(INFOS(MAPS("node0,,node1,", "0,1;;2,3;")));
    } else if (variant_is("addresses")) {
        register_again(INFOS(MAPS("10.0.0.1,10.0.0.2", "0,1;2,3"), peers));
    } else if (variant_is("flux")) {
        register_again(INFOS(peers, MAPS("mine,node1", "0,1;2,3"), size));
    } else if (variant_is("renamed")) {
        register_again(INFOS(NUMBERED(0), node_size, MAPS("mine,node1", "0,1;2,3"), peers));
    } else if (variant_is("ids-only")) {
        register_again(
            INFOS(node_without_name(1), node_without_name(0), MAPS("node0,node1", "0,1;2,3")));
    } else if (variant_is("no-maps")) {
        register_arrays(node_size);
    } else if (variant_is("one-map")) {
        register_arrays(info_of(PMIX_NODE_MAP, TEXT("node0,node1")));
    } else if (variant_is("job-array")) {
        pmix_info_t node[] = {NAMED("node1"), info_of(PMIX_HOSTNAME_ALIASES, TEXT("node1-ib")),
                              info_of("key", NUMBER(1))},
                    rank[] = {info_of(PMIX_RANK, RANK(2)), info_of("key", NUMBER(2))};
        register_again(INFOS(
            array_of(PMIX_JOB_INFO_ARRAY, INFOS(size, MAPS("node0,node1", "0,1;2,3"),
                                                array_of(PMIX_NODE_INFO_ARRAY, node, COUNT(node)),
                                                array_of(PMIX_PROC_DATA, rank, COUNT(rank))))));
    } else { /* No node is this one, by its name or by its ranks. */
        register_again(INFOS(MAPS("mine,node1", "0,1;2,3")));
    }
    fetch_in_child();
    check_in_ranks();
    if (!variant_is("unknown"))
        check_names();
}

const struct test_case names_case = {"names", register_names, check_names};

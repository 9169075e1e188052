/* The host updates a running job, and moves a rank. */
#include <string.h>

#include "tests/differential/actions.h"
#include "tests/differential/host_requests.h"
#include "tests/differential/keys.h"
#include "tests/differential/turns.h"
#include "tests/host/job.h"
#include "tests/host/requests.h"

/* Fills the first three parts. */
static void fill_rank_data(pmix_info_t parts[], pmix_rank_t rank, pmix_scope_t scope)
{
    parts[0] = RANK_INFO(rank);
    parts[1] = host_value(rank, KEY_ADDED, scope, value_make_text(12));
    parts[2] = host_value(rank, "host.rank", scope, value_make_text(12));
}

void update_ranks(UNUSED unsigned argument)
{
    pmix_info_t parts[3];
    share_random_sequence();
    fill_rank_data(parts, scenario.seed % 2, PMIX_REMOTE);
    pmix_info_t directives[] = {info_of(LAUNCH_UPDATE, flag_value(true)),
                                info_of(PMIX_PROC_DATA, INFO_ARRAY(parts, COUNT(parts)))};
    tell_host(directives, COUNT(directives));
}

void register_again(UNUSED unsigned argument)
{
    pmix_info_t parts[4], directives[4];
    pmix_rank_t last = process_count(PARENT) - 1;
    share_random_sequence();
    fill_rank_data(parts, last, PMIX_GLOBAL);
    /* Or else hash would move the rank to the first app. */
    parts[3] = host_value(last, PMIX_APPNUM, PMIX_GLOBAL, number_value(APP_COUNT - 1));
    directives[0] = info_of(LAUNCH_REGISTER_AGAIN, flag_value(true));
    directives[1] = host_value(PMIX_RANK_WILDCARD, KEY_ADDED, PMIX_GLOBAL, value_make_text(12));
    directives[2] = host_value(PMIX_RANK_WILDCARD, "host.job", PMIX_GLOBAL, value_make_text(12));
    directives[3] = info_of(PMIX_PROC_DATA, INFO_ARRAY(parts, COUNT(parts)));
    tell_host(directives, COUNT(directives));
}

static pmix_info_t realm_value(const char *member, const char *key)
{
    bool is_number = strstr(key, "size") || strcmp(key, PMIX_AVAIL_PHYS_MEMORY) == 0;
    return member_value(member, key, is_number ? number_value(next_random()) : value_make_text(12));
}

/* Some of these keys were registered, and some were not. */
void store_lone_keys(UNUSED unsigned argument)
{
    static const char *const of_realms[] = {PMIX_NODE_SIZE, PMIX_AVAIL_PHYS_MEMORY, PMIX_APP_SIZE,
                                            PMIX_WDIR,      PMIX_PSET_NAME,         PMIX_RM_NAME,
                                            PMIX_RM_VERSION};
    share_random_sequence();
    for (size_t i = 0; i < COUNT(of_realms); i++)
        if (!one_in(4))
            store_on_host(PMIX_RANK_WILDCARD, realm_value("lone", of_realms[i]));
    store_on_host(PMIX_RANK_WILDCARD,
                  host_value(PMIX_RANK_WILDCARD, PMIX_MAPBY, PMIX_INTERNAL, value_make_text(12)));
    pmix_rank_t rank = next_random() % process_count(PARENT);
    store_on_host(rank, host_value(rank, "host.rank", PMIX_INTERNAL, value_make_text(12)));
    store_on_host(rank, host_value(rank, PMIX_NODE_RANK, PMIX_INTERNAL,
                                   (pmix_value_t){PMIX_UINT16, .data.uint16 = next_random()}));
}

/* The array starts with `count` names, and has room for two values. */
static void store_array(const char *array_key, pmix_info_t parts[], size_t count,
                        const char *member, const char *own_key, const char *reserved_key)
{
    if (!one_in(3))
        parts[count++] = realm_value(member, own_key);
    parts[count++] = realm_value(member, reserved_key);
    store_on_host(PMIX_RANK_WILDCARD, info_of(array_key, INFO_ARRAY(parts, count)));
}

enum {
    BY_NAME = 1,
    BY_ID = 2
};

/* Names the node by its hostname, its id or both. */
static void store_node_array(char *name, uint32_t id, unsigned names)
{
    char member[32];
    pmix_info_t parts[4];
    size_t count = 0;
    if (names & BY_NAME)
        parts[count++] = NODE_NAME(name);
    if (names & BY_ID)
        parts[count++] = NODE_ID(id);
    snprintf(member, sizeof member, "node:%u", id);
    store_array(PMIX_NODE_INFO_ARRAY, parts, count, member, "host.node", PMIX_NODE_SIZE);
}

/* The id comes alone only after it has come with the name: hash would otherwise take it for a new
 * node, and crashes on a node without a name. */
static void update_node(char *name, uint32_t id)
{
    if (!one_in(3))
        store_node_array(name, id, BY_NAME);
    if (one_in(4))
        return;
    store_node_array(name, id, BY_NAME | BY_ID);
    if (one_in(2))
        store_node_array(name, id, BY_ID);
}

void store_arrays(UNUSED unsigned argument)
{
    share_random_sequence();
    update_node("node0", 0);
    update_node("node1", 1);
    update_node("node9", 9); /* The job has no such node at first. */
    for (uint32_t app = 0; app < APP_COUNT; app++)
        store_array(PMIX_APP_INFO_ARRAY, (pmix_info_t[3]){info_of(PMIX_APPNUM, number_value(app))},
                    1, app ? "app:1" : "app:0", "host.app", PMIX_WDIR);
    store_array(PMIX_SESSION_INFO_ARRAY,
                (pmix_info_t[3]){info_of(PMIX_SESSION_ID, number_value(JOB_SESSION_ID))}, 1,
                "session", "host.session", PMIX_RM_VERSION);

    pmix_rank_t rank = next_random() % process_count(PARENT);
    pmix_info_t parts[3];
    fill_rank_data(parts, rank, PMIX_INTERNAL);
    store_on_host(PMIX_RANK_WILDCARD, info_of(PMIX_PROC_DATA, INFO_ARRAY(parts, COUNT(parts))));
}

bool is_moving_rank(void)
{
    return scenario.role == PARENT && scenario.self.rank == moving_rank();
}

void finish_moving_rank(unsigned argument)
{
    if (is_moving_rank())
        finish(argument);
}

void announce_move(UNUSED unsigned argument)
{
    pmix_info_t directives[] = {
        info_of(LAUNCH_MOVE, (pmix_value_t){PMIX_PROC_RANK, .data.rank = moving_rank()}),
        NODE_ID(node_of(PARENT, 0))};
    if (!is_moving_rank())
        tell_host(directives, COUNT(directives));
}

void start_moving_rank(unsigned argument)
{
    if (is_moving_rank())
        start(argument);
}

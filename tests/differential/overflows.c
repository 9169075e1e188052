/* The host's ways to take a segment past max_size. Each writes several large values over old ones,
 * so that some come before the segment is full, one fills it, and some may come after. */
#include "tests/differential/actions.h"
#include "tests/differential/host_requests.h"
#include "tests/differential/keys.h"
#include "tests/differential/turns.h"
#include "tests/host/requests.h"

#define LARGE_VALUE value_make_bytes(LARGE_SIZE)

void store_large_for_remote_ranks(UNUSED unsigned argument)
{
    for (pmix_rank_t rank = 0; rank < process_count(PARENT); rank++)
        if (node_of(PARENT, rank) != own_node())
            store_on_host(rank, host_value(rank, "host.rank", PMIX_INTERNAL, LARGE_VALUE));
}

void store_large_for_job(UNUSED unsigned argument)
{
    static const char *const names[] = {"host.job", PMIX_MAPBY, KEY_ADDED};
    for (size_t i = 0; i < COUNT(names); i++)
        store_on_host(PMIX_RANK_WILDCARD,
                      host_value(PMIX_RANK_WILDCARD, names[i], PMIX_INTERNAL, LARGE_VALUE));
}

/* An array for one node, app or rank, with what it points to. */
struct array {
    char name[32];
    pmix_info_t parts[4];
    pmix_data_array_t data;
};

static pmix_info_t info_of_array(const char *key, struct array *array, size_t count)
{
    array->data = (pmix_data_array_t){PMIX_INFO, count, array->parts};
    return info_of(key, (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array->data});
}

static pmix_info_t fill_node_array(struct array *array, uint32_t node)
{
    char member[32];
    snprintf(member, sizeof member, "node:%u", node);
    snprintf(array->name, sizeof array->name, "node%u", node);
    array->parts[0] = NODE_NAME(array->name);
    array->parts[1] = NODE_ID(node);
    array->parts[2] = member_value(member, "host.node", LARGE_VALUE);
    array->parts[3] = member_value(member, PMIX_NODE_SIZE, number_value(next_random()));
    return info_of_array(PMIX_NODE_INFO_ARRAY, array, 4);
}

static pmix_info_t fill_app_array(struct array *array, uint32_t app)
{
    snprintf(array->name, sizeof array->name, "app:%u", app);
    array->parts[0] = info_of(PMIX_APPNUM, number_value(app));
    array->parts[1] = member_value(array->name, "host.app", LARGE_VALUE);
    array->parts[2] = member_value(array->name, PMIX_WDIR, value_make_text(12));
    return info_of_array(PMIX_APP_INFO_ARRAY, array, 3);
}

static pmix_info_t fill_rank_array(struct array *array, pmix_rank_t rank)
{
    uint32_t app = rank * APP_COUNT / process_count(PARENT);
    array->parts[0] = RANK_INFO(rank);
    array->parts[1] = host_value(rank, "host.rank", PMIX_GLOBAL, LARGE_VALUE);
    /* Or else hash would move the rank to the first app. */
    array->parts[2] = host_value(rank, PMIX_APPNUM, PMIX_GLOBAL, number_value(app));
    return info_of_array(PMIX_PROC_DATA, array, 3);
}

void store_large_for_nodes(UNUSED unsigned argument)
{
    struct array array;
    for (uint32_t node = 0; node < scenario.nodes; node++)
        store_on_host(PMIX_RANK_WILDCARD, fill_node_array(&array, node));
}

void store_large_for_apps(UNUSED unsigned argument)
{
    struct array array;
    for (uint32_t app = 0; app < APP_COUNT; app++)
        store_on_host(PMIX_RANK_WILDCARD, fill_app_array(&array, app));
}

void register_large_arrays(UNUSED unsigned argument)
{
    static struct array arrays[2 * MAX_RANKS];
    static pmix_info_t directives[1 + COUNT(arrays)];
    struct array *array = arrays;
    size_t count = 0;
    directives[count++] = info_of(LAUNCH_REGISTER_AGAIN, flag_value(true));
    for (pmix_rank_t rank = 0; rank < process_count(PARENT); rank++)
        directives[count++] = fill_rank_array(array++, rank);
    for (uint32_t node = 0; node < scenario.nodes; node++)
        directives[count++] = fill_node_array(array++, node);
    for (uint32_t app = 0; app < APP_COUNT; app++)
        directives[count++] = fill_app_array(array++, app);
    tell_host(directives, count);
}

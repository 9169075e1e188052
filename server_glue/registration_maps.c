/* Cuts a registration's two maps up into nodes, and finds this node among them. */
#include "adapter/maps.h"
#include "server_glue/nodes.h"
#include "server_glue/registration_steps.h"

/* Like libpmix, it does not count an empty element. */
static uint32_t count_elements(const char *list, char separator)
{
    uint32_t count = 0;
    for (const char *end; *list != '\0'; list = end + (*end != '\0')) {
        end = strchrnul(list, separator);
        count += end != list;
    }
    return count;
}

/* Where the counts differ, an empty list of peers stands for a node without ranks. */
static bool cut_maps(struct registration *registration)
{
    char *hostnames = registration->hostnames, *peer_lists = registration->peer_lists;
    bool all_have_ranks = count_elements(peer_lists, ';') == registration->node_count;
    for (uint32_t place = 0; place < registration->node_count; place++) {
        struct mapped_node *node = &registration->nodes[place];
        node->hostname = strtok_r(NULL, ",", &hostnames);
        node->peers = all_have_ranks ? strtok_r(NULL, ";", &peer_lists) : strsep(&peer_lists, ";");
        if (node->peers == NULL)
            return false;
        node->size = count_elements(node->peers, ',');
    }
    return peer_lists == NULL || count_elements(peer_lists, ';') == 0;
}

static void list_nodes_with_ranks(struct registration *registration)
{
    char *end = registration->node_list;
    *end = '\0';
    for (uint32_t place = 0; place < registration->node_count; place++) {
        const struct mapped_node *node = &registration->nodes[place];
        if (node->size == 0)
            continue;
        if (registration->nodes_with_ranks > 0)
            *end++ = ',';
        end = stpcpy(end, node->hostname);
        registration->nodes_with_ranks++;
        registration->mapped_ranks += node->size;
    }
}

bool read_maps(struct registration *registration)
{
    /* hash derives nothing from one map alone, which is then a value like any other. */
    if (registration->node_map == NULL || registration->process_map == NULL) {
        registration->node_map = registration->process_map = NULL;
        return true;
    }
    registration->node_list = node_map_text(registration->node_map);
    registration->peer_lists = process_map_text(registration->process_map);
    if (registration->node_list == NULL || registration->peer_lists == NULL)
        return unusual(registration, "a map that cannot be read");
    uint32_t count = registration->node_count = count_elements(registration->node_list, ',');
    if (count == 0)
        return unusual(registration, "a map without nodes");
    registration->hostnames = strdup(registration->node_list);
    registration->nodes = calloc(count, sizeof(*registration->nodes));
    if (registration->hostnames == NULL || registration->nodes == NULL)
        return unusual(registration, "a lack of memory");
    if (!cut_maps(registration))
        return unusual(registration, "maps that do not match");
    list_nodes_with_ranks(registration);
    if (!registration->has_job_size)
        registration->ranks = registration->mapped_ranks;
    return true;
}

void note_own_ranks(struct registration *registration, const pmix_info_t *info)
{
    const char *peers = info->value.type == PMIX_STRING ? info->value.data.string : NULL;
    if (HAS_KEY(info, PMIX_LOCAL_PEERS) && peers != NULL && *peers != '\0')
        registration->own_peers = peers;
}

static bool has_rank(const struct mapped_node *node, pmix_rank_t rank)
{
    char *next = node->peers;
    for (uint32_t place = 0; place < node->size; place++, next++)
        if (strtoul(next, &next, 10) == rank)
            return true;
    return false;
}

static bool has_own_name(const struct registration *registration, const struct mapped_node *node)
{
    struct hostname room, own_room;
    const char *own = resolve_hostname(registration->job, pmix_globals.hostname, &own_room);
    return strcmp(resolve_hostname(registration->job, node->hostname, &room), own) == 0;
}

/* Some hosts register their clients first. */
static pmix_rank_t some_own_rank(const struct registration *registration)
{
    pmix_list_t *clients = &registration->job->nspace->ranks;
    if (!pmix_list_is_empty(clients))
        return ((pmix_rank_info_t *)pmix_list_get_first(clients))->pname.rank;
    return registration->own_peers != NULL ? strtoul(registration->own_peers, NULL, 10)
                                           : PMIX_RANK_INVALID;
}

/* By its ranks where the host tells them, since Slurm and Flux have names of their own for nodes.
 */
bool find_own_place(struct registration *registration)
{
    size_t local_size = registration->job->local_size;
    pmix_rank_t rank = local_size != 0 ? some_own_rank(registration) : PMIX_RANK_INVALID;
    for (uint32_t place = 0; place < registration->node_count; place++) {
        const struct mapped_node *node = &registration->nodes[place];
        if (rank != PMIX_RANK_INVALID ? !has_rank(node, rank) : !has_own_name(registration, node))
            continue;
        registration->own_node = place;
        if (local_size == 0 || node->size == local_size)
            return true;
    }
    if (local_size != 0 && has_maps(registration))
        return unusual(registration, "maps that do not give this node its ranks");
    return true;
}

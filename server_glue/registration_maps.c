/* Cuts a registration's two maps up into nodes. */
#include "adapter/maps.h"
#include "server_glue/registration_steps.h"

/* Returns zero for a list that has an empty element. */
static uint32_t count_elements(const char *list, char separator)
{
    uint32_t count = 0;
    for (const char *end;; list = end + 1, count++) {
        end = strchrnul(list, separator);
        if (end == list)
            return 0;
        if (*end == '\0')
            return count + 1;
    }
}

bool is_plain_hostname(const char *hostname)
{
    return hostname != NULL && *hostname != '#' &&
           !(HASH_SHORTENS_HOSTNAMES && strchr(hostname, '.') != NULL);
}

bool read_maps(struct registration *registration)
{
    registration->node_list = node_map_text(registration->node_map);
    registration->peer_lists = process_map_text(registration->process_map);
    if (registration->node_list == NULL || registration->peer_lists == NULL)
        return unusual(registration, "a map that cannot be read");
    uint32_t count = registration->node_count = count_elements(registration->node_list, ',');
    if (count == 0 || count != count_elements(registration->peer_lists, ';'))
        return unusual(registration, "maps that do not match");
    if (count == 1)
        return false;
    char *hostnames = registration->hostnames = strdup(registration->node_list),
         *peer_lists = registration->peer_lists;
    registration->nodes = calloc(count, sizeof(*registration->nodes));
    registration->sources =
        calloc(registration->node_arrays + count + 1, sizeof(*registration->sources));
    if (hostnames == NULL || registration->nodes == NULL || registration->sources == NULL)
        return unusual(registration, "a lack of memory");

    registration->own_node = NO_ID;
    for (uint32_t i = 0; i < count; i++) {
        struct mapped_node *node = &registration->nodes[i];
        node->hostname = strsep(&hostnames, ",");
        node->peers = strsep(&peer_lists, ";");
        node->size = count_elements(node->peers, ',');
        if (node->size == 0 || !is_plain_hostname(node->hostname))
            return unusual(registration, "a node without ranks, or with a domain in its name");
        registration->mapped_ranks += node->size;
        if (strcmp(node->hostname, pmix_globals.hostname) != 0)
            continue;
        if (registration->own_node != NO_ID)
            return unusual(registration, "maps that name this node twice");
        registration->own_node = i;
    }
    if (!registration->has_job_size)
        registration->ranks = registration->mapped_ranks;
    size_t local_ranks = registration->job->local_size;
    if (local_ranks != 0 && (registration->own_node == NO_ID ||
                             registration->nodes[registration->own_node].size != local_ranks))
        return unusual(registration, "maps that do not give this node its ranks");
    return true;
}

/* A registration's nodes: what the host gives for each, and what hash would derive from the maps.
 */
#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/nodes.h"
#include "server_glue/registration_steps.h"

/* Returns false for a node whose name and id lead to different nodes. hash merges those in ways
 * that depend on the order of its list. */
static bool add_node(struct registration *registration, struct node_name name, uint32_t *row)
{
    struct job *job = registration->job;
    uint32_t by_name = NO_ID, by_id = NO_ID, rows = job->node_rows;
    if (!is_plain_hostname(name.hostname))
        return unusual(registration, "a node without a plain name");
    if (!find_node(job_segment(job), name.hostname, NO_ID, &by_name))
        by_name = NO_ID;
    if (name.id == NO_ID || !find_node(job_segment(job), NULL, name.id, &by_id))
        by_id = by_name;
    *row = node_row(job, name);
    if (!job_has_segment(job))
        return false;
    if (by_id != by_name || *row != (by_name != NO_ID ? by_name : rows))
        return unusual(registration, "nodes that share a name or an id");
    registration->sources[*row].is_in_hash |= strcmp(name.hostname, pmix_globals.hostname) == 0;
    return true;
}

/* Whether hash would hold just what a copy from the segment gives it. */
static bool is_plain_array(const pmix_info_t infos[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!encodes_exactly(&infos[i].value) || repeats_key(infos, i))
            return false;
    return true;
}

bool take_node_array(struct registration *registration, const pmix_info_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(&array->value, &count);
    struct node_name name;
    uint32_t row;
    if (!read_node_name(infos, count, &name))
        return unusual(registration, "a node without a plain name");
    for (size_t i = 0; i < count; i++)
        registration->has_aliases |= HAS_KEY(&infos[i], PMIX_HOSTNAME_ALIASES);
    if (!add_node(registration, name, &row))
        return false;
    struct node_source *source = &registration->sources[row];
    if (!source->is_in_hash && source->array == NULL && is_plain_array(infos, count)) {
        source->array = array;
        put_node_values(registration->job, row, infos, count);
        return true;
    }
    if (source->array != NULL && !pass_to_hash(registration, source->array))
        return false;
    *source = (struct node_source){.is_in_hash = true};
    return pass_to_hash(registration, array);
}

/* A lone key of a node is for this one. Should that be another's alias, it would be for that. */
bool take_lone_node_key(struct registration *registration, const pmix_info_t *info)
{
    uint32_t row;
    if (registration->has_aliases &&
        !find_node(job_segment(registration->job), pmix_globals.hostname, NO_ID, &row))
        return unusual(registration, "a node that may be known by an alias");
    if (HAS_KEY(info, PMIX_NODEID) && !number_in(&info->value, &registration->own_id))
        registration->own_id = NO_ID;
    if (!add_node(registration, (struct node_name){pmix_globals.hostname, NO_ID}, &row))
        return false;
    return pass_to_hash(registration, info);
}

enum {
    DERIVED_NODE_KEYS = 5
};

static size_t describe_node(const struct mapped_node *node, pmix_info_t infos[DERIVED_NODE_KEYS])
{
    infos[0] = (pmix_info_t){PMIX_HOSTNAME, .value = {PMIX_STRING, .data.string = node->hostname}};
    infos[1] = (pmix_info_t){PMIX_LOCAL_PEERS, .value = {PMIX_STRING, .data.string = node->peers}};
    infos[2] = (pmix_info_t){
        PMIX_LOCALLDR, .value = {PMIX_PROC_RANK, .data.rank = strtoul(node->peers, NULL, 10)}};
    infos[3] = (pmix_info_t){PMIX_LOCAL_SIZE, .value = {PMIX_UINT32, .data.uint32 = node->size}};
    infos[4] = (pmix_info_t){PMIX_NODEID, .value = {PMIX_UINT32, .data.uint32 = node->id}};
    return node->id != NO_ID ? DERIVED_NODE_KEYS : DERIVED_NODE_KEYS - 1;
}

/* hash takes a node's place in the maps for its id. This node's own id can show that the host
 * counts otherwise, as Open MPI 4 does from a login node. */
static bool places_are_ids(const struct registration *registration)
{
    return registration->own_id == NO_ID || registration->own_id == registration->own_node;
}

/* For a node that only the maps name. */
static uint32_t derive_id(const struct registration *registration, uint32_t place)
{
    if (places_are_ids(registration))
        return place;
    struct ds_segment segment = job_segment(registration->job);
    pmix_rank_t leader = strtoul(registration->nodes[place].peers, NULL, 10);
    struct ds_bytes bytes;
    uint32_t id, scratch, row;
    if (!find_in_table(segment, TABLE_RANK, leader, PMIX_NODEID, &bytes, &scratch) ||
        !decode_number(bytes, &id))
        return NO_ID;
    return id == registration->own_id || find_node(segment, NULL, id, &row) ? NO_ID : id;
}

/* To hash, a lone id is a value like any other, and leads to no node. */
static bool lacks_own_id(const struct registration *registration, uint32_t own_row)
{
    struct ds_segment segment = job_segment(registration->job);
    uint32_t unused;
    return !places_are_ids(registration) &&
           !find_number(segment, TABLE_INDEX, INDEX_FIRST_NODE + own_row, PMIX_NODEID, &unused) &&
           !find_node(segment, NULL, registration->own_id, &unused);
}

bool derive_node_data(struct registration *registration)
{
    struct job *job = registration->job;
    for (uint32_t place = 0; place < registration->node_count; place++) {
        struct mapped_node *node = &registration->nodes[place];
        node->id = NO_ID;
        if (!find_node(job_segment(job), node->hostname, NO_ID, &node->row)) {
            if (registration->has_aliases)
                return unusual(registration, "a node that may be known by an alias");
            node->id = derive_id(registration, place);
            if (!add_node(registration, (struct node_name){node->hostname, node->id}, &node->row))
                return false;
        }
        if (place == registration->own_node && lacks_own_id(registration, node->row))
            node->id = registration->own_id;
        pmix_info_t infos[DERIVED_NODE_KEYS];
        if (!registration->sources[node->row].is_in_hash)
            put_node_values(job, node->row, infos, describe_node(node, infos));
    }
    return true;
}

pmix_status_t store_derived_node_data(const struct registration *registration)
{
    pmix_status_t status = PMIX_SUCCESS;
    for (uint32_t place = 0; place < registration->node_count && status == PMIX_SUCCESS; place++) {
        struct mapped_node node = registration->nodes[place];
        if (!registration->sources[node.row].is_in_hash)
            continue;
        pmix_info_t infos[DERIVED_NODE_KEYS];
        pmix_data_array_t array = {PMIX_INFO, describe_node(&node, infos), infos};
        status = hash_store(registration->job->nspace->nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL,
                            PMIX_NODE_INFO_ARRAY,
                            &(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
    }
    return status;
}

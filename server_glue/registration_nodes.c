/* A registration's nodes: what the host gives for each, and what hash would derive from the maps.
 */
#include "adapter/libpmix.h"

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/nodes.h"
#include "server_glue/registration_steps.h"

static bool leave_to_hash(struct registration *registration, uint32_t row)
{
    const pmix_info_t *array = registration->sources[row].array;
    registration->sources[row] = (struct node_source){.is_in_hash = true};
    return array == NULL || pass_to_hash(registration, array);
}

/* hash must have whichever node the server's host name leads to, for the lone keys. */
static bool leave_own_node_to_hash(struct registration *registration)
{
    uint32_t row;
    return !find_own_node(registration->job, &row) || leave_to_hash(registration, row);
}

/* Returns false for a node whose name and id lead to different nodes. hash merges those in ways
 * that depend on the order of its list. */
static bool add_node(struct registration *registration, struct node_name name, uint32_t *row)
{
    struct job *job = registration->job;
    if (name.hostname != NULL && (*name.hostname == '#' || strlen(name.hostname) >= HOSTNAME_SIZE))
        return unusual(registration, "a node's name that no host can have");
    *row = node_row(job, name);
    if (!job_has_segment(job))
        return false;
    uint32_t by_name = *row, by_id = *row;
    if (name.hostname != NULL)
        find_node(job_segment(job), hostname_in_row(job, *row), NO_ID, &by_name);
    if (name.id != NO_ID)
        find_node(job_segment(job), NULL, name.id, &by_id);
    if (by_name != *row || by_id != *row)
        return unusual(registration, "nodes that share a name or an id");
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
        return unusual(registration, "a node without a name or an id");
    /* A rank on hash merges such an array with the lone keys, by their id. */
    if (name.hostname == NULL && name.id == registration->own_id)
        name.hostname = pmix_globals.hostname;
    if (!add_node(registration, name, &row))
        return false;
    for (size_t i = 0; i < count; i++)
        index_aliases(registration->job, row, infos[i].key, &infos[i].value);
    uint32_t own_row;
    if (registration->own_peers == NULL && find_own_node(registration->job, &own_row) &&
        row == own_row)
        for (size_t i = 0; i < count; i++)
            note_own_ranks(registration, &infos[i]);
    if (!leave_own_node_to_hash(registration))
        return false;
    struct node_source *source = &registration->sources[row];
    if (!source->is_in_hash && source->array == NULL && is_plain_array(infos, count)) {
        source->array = array;
        put_node_values(registration->job, row, infos, count);
        return true;
    }
    return leave_to_hash(registration, row) && pass_to_hash(registration, array);
}

bool add_own_node(struct registration *registration)
{
    uint32_t row;
    if (!find_own_node(registration->job, &row) &&
        !add_node(registration, (struct node_name){pmix_globals.hostname, NO_ID}, &row))
        return false;
    return leave_own_node_to_hash(registration);
}

enum {
    DERIVED_NODE_KEYS = 5
};

static size_t describe_node(const struct mapped_node *node, pmix_info_t infos[DERIVED_NODE_KEYS])
{
    size_t count = 0;
    infos[count++] =
        (pmix_info_t){PMIX_HOSTNAME, .value = {PMIX_STRING, .data.string = node->hostname}};
    if (node->size != 0) {
        infos[count++] =
            (pmix_info_t){PMIX_LOCAL_PEERS, .value = {PMIX_STRING, .data.string = node->peers}};
        infos[count++] = (pmix_info_t){
            PMIX_LOCALLDR, .value = {PMIX_PROC_RANK, .data.rank = strtoul(node->peers, NULL, 10)}};
    }
    infos[count++] =
        (pmix_info_t){PMIX_LOCAL_SIZE, .value = {PMIX_UINT32, .data.uint32 = node->size}};
    if (node->id != NO_ID)
        infos[count++] =
            (pmix_info_t){PMIX_NODEID, .value = {PMIX_UINT32, .data.uint32 = node->id}};
    return count;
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
    if (registration->nodes[place].size == 0)
        return NO_ID;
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

/* Whether the lone keys have given the node's id to the server's host name, which is another. */
static bool is_second_name(const struct registration *registration, uint32_t place)
{
    if (place != registration->own_node || place != registration->own_id)
        return false;
    struct hostname room;
    return !is_own_hostname(registration->job,
                            filed_hostname(registration->nodes[place].hostname, &room));
}

static bool add_mapped_node(struct registration *registration, uint32_t place)
{
    struct mapped_node *node = &registration->nodes[place];
    bool is_second = is_second_name(registration, place);
    node->id = derive_id(registration, place);
    node->is_new = true;
    if (!add_node(registration, (struct node_name){node->hostname, is_second ? NO_ID : node->id},
                  &node->row))
        return false;
    if (is_second) {
        registration->job->has_second_name = true;
        registration->job->row_of_second_name = node->row;
    }
    return leave_own_node_to_hash(registration) &&
           (!is_second || leave_to_hash(registration, node->row));
}

bool derive_node_data(struct registration *registration)
{
    struct job *job = registration->job;
    for (uint32_t place = 0; place < registration->node_count; place++) {
        struct mapped_node *node = &registration->nodes[place];
        node->id = NO_ID;
        if (!find_node(job_segment(job), node->hostname, NO_ID, &node->row) &&
            !add_mapped_node(registration, place))
            return false;
        if (place == registration->own_node && lacks_own_id(registration, node->row))
            node->id = registration->own_id;
        pmix_info_t infos[DERIVED_NODE_KEYS];
        if (!registration->sources[node->row].is_in_hash)
            put_node_values(job, node->row, infos, describe_node(node, infos));
    }
    return true;
}

static pmix_status_t store_node(const struct job *job, struct mapped_node node)
{
    /* hash would take an alias in an array for a further node. */
    struct hostname room;
    if (!node.is_new)
        node.hostname = (char *)resolve_hostname(job, node.hostname, &room);
    pmix_info_t infos[DERIVED_NODE_KEYS];
    pmix_data_array_t array = {PMIX_INFO, describe_node(&node, infos), infos};
    return hash_store(job->nspace->nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, PMIX_NODE_INFO_ARRAY,
                      &(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
}

pmix_status_t store_derived_node_data(const struct registration *registration)
{
    pmix_status_t status = PMIX_SUCCESS;
    for (const struct mapped_node *node = registration->nodes;
         node < registration->nodes + registration->node_count && status == PMIX_SUCCESS; node++)
        if (registration->sources[node->row].is_in_hash)
            status = store_node(registration->job, *node);
    if (status != PMIX_SUCCESS || !registration->job->has_second_name)
        return status;
    /* A rank on hash merges the two by their id, so it finds the maps' values under either name. */
    const struct mapped_node *own = &registration->nodes[registration->own_node];
    return store_node(registration->job, (struct mapped_node){pmix_globals.hostname, own->peers,
                                                              own->size, .id = NO_ID});
}

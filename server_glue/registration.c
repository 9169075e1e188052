#include "server_glue/registration.h"

#include <sys/param.h>

#include "adapter/kval.h"
#include "adapter/maps.h"
#include "adapter/message.h"
#include "server_glue/columns.h"
#include "server_glue/deferred.h"
#include "server_glue/job_data.h"
#include "server_glue/realms.h"

struct mapped_node {
    char *hostname;
    char *peers; /* like "0,1,2" */
    uint32_t size;
};

struct registration {
    struct job *job;
    pmix_info_t *info;
    size_t count;
    const char *obstacle; /* what makes the input unusual */

    const pmix_value_t *node_map, *process_map;
    bool has_job_size, has_node_count, has_max_procs, has_rank_data, has_aliases;
    uint32_t ranks;

    char *node_list, *hostnames, *peer_lists; /* the last two are cut up for `nodes` */
    struct mapped_node *nodes;
    uint32_t node_count, mapped_ranks;
    uint32_t own_node;    /* its place in the maps, or NO_ID if the job runs elsewhere */
    bool own_node_is_new; /* nothing but the maps has named it */

    struct columns *columns;
    pmix_info_t *for_hash; /* shallow copies */
    size_t for_hash_count, for_hash_capacity;
};

static bool is_unusual(struct registration *registration, const char *obstacle)
{
    registration->obstacle = obstacle;
    return false;
}

static bool pass_to_hash(struct registration *registration, const pmix_info_t *info)
{
    if (registration->for_hash_count == registration->for_hash_capacity) {
        size_t capacity = 2 * registration->for_hash_capacity + 32;
        pmix_info_t *larger = reallocarray(registration->for_hash, capacity, sizeof(*larger));
        if (larger == NULL)
            return is_unusual(registration, "a lack of memory");
        registration->for_hash = larger;
        registration->for_hash_capacity = capacity;
    }
    registration->for_hash[registration->for_hash_count++] = *info;
    return true;
}

static bool survey(struct registration *registration)
{
    for (const pmix_info_t *info = registration->info;
         info < registration->info + registration->count; info++) {
        if (HAS_KEY(info, PMIX_PROC_DATA)) {
            registration->has_rank_data = true;
        } else if (HAS_KEY(info, PMIX_NODE_MAP) || HAS_KEY(info, PMIX_PROC_MAP)) {
            const pmix_value_t **map =
                HAS_KEY(info, PMIX_NODE_MAP) ? &registration->node_map : &registration->process_map;
            if (*map != NULL)
                return is_unusual(registration, "a map that comes twice");
            *map = &info->value;
        } else if (HAS_KEY(info, PMIX_JOB_INFO_ARRAY)) {
            return is_unusual(registration, "a job array");
        } else if (HAS_KEY(info, PMIX_JOB_SIZE)) {
            registration->has_job_size = true;
            registration->ranks = info->value.data.uint32;
        }
        registration->has_node_count |= HAS_KEY(info, PMIX_NUM_NODES);
        registration->has_max_procs |= HAS_KEY(info, PMIX_MAX_PROCS);
    }
    return registration->node_map != NULL && registration->process_map != NULL;
}

/* Returns zero for a list that has an empty element. */
static uint32_t count_elements(const char *list, char separator)
{
    uint32_t count = 0;
    for (const char *end;; list = end + 1, count++) {
        if ((end = strchrnul(list, separator)) == list)
            return 0;
        if (*end == '\0')
            return count + 1;
    }
}

static bool is_plain_hostname(const char *hostname)
{
    return hostname != NULL && *hostname != '#' &&
           !(HASH_SHORTENS_HOSTNAMES && strchr(hostname, '.') != NULL);
}

static bool read_maps(struct registration *registration)
{
    if ((registration->node_list = node_map_text(registration->node_map)) == NULL ||
        (registration->peer_lists = process_map_text(registration->process_map)) == NULL)
        return is_unusual(registration, "a map that cannot be read");
    uint32_t count = registration->node_count = count_elements(registration->node_list, ',');
    if (count == 0 || count != count_elements(registration->peer_lists, ';'))
        return is_unusual(registration, "maps that do not match");
    if (count == 1)
        return false;
    char *hostnames = registration->hostnames = strdup(registration->node_list),
         *peer_lists = registration->peer_lists;
    if (hostnames == NULL ||
        (registration->nodes = calloc(count, sizeof(*registration->nodes))) == NULL)
        return is_unusual(registration, "a lack of memory");

    registration->own_node = NO_ID;
    for (uint32_t i = 0; i < count; i++) {
        struct mapped_node *node = &registration->nodes[i];
        *node = (struct mapped_node){strsep(&hostnames, ","), strsep(&peer_lists, ";"), 0};
        if ((node->size = count_elements(node->peers, ',')) == 0 ||
            !is_plain_hostname(node->hostname))
            return is_unusual(registration, "a node without ranks, or with a domain in its name");
        registration->mapped_ranks += node->size;
        if (strcmp(node->hostname, pmix_globals.hostname) == 0)
            registration->own_node = i;
    }
    if (!registration->has_job_size)
        registration->ranks = registration->mapped_ranks;
    size_t local_ranks = registration->job->local_size;
    return local_ranks == 0 ||
           (registration->own_node != NO_ID &&
            registration->nodes[registration->own_node].size == local_ranks) ||
           is_unusual(registration, "maps that do not give this node its ranks");
}

/* Returns false for a node whose name and id lead to different nodes. hash merges those in ways
 * that depend on the order of its list. */
static bool add_node(struct registration *registration, struct node_name name, uint32_t *row)
{
    struct job *job = registration->job;
    uint32_t by_name = NO_ID, by_id = NO_ID, rows = job->node_rows;
    if (!is_plain_hostname(name.hostname))
        return is_unusual(registration, "a node without a plain name");
    if (!find_node(job_segment(job), name.hostname, NO_ID, &by_name))
        by_name = NO_ID;
    if (name.id == NO_ID || !find_node(job_segment(job), NULL, name.id, &by_id))
        by_id = by_name;
    *row = node_row(job, name);
    return (by_id == by_name && *row == (by_name != NO_ID ? by_name : rows)) ||
           is_unusual(registration, "nodes that share a name or an id");
}

static bool take_node_array(struct registration *registration, const pmix_info_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(&array->value, &count);
    struct node_name name;
    uint32_t row;
    if (!read_node_name(infos, count, &name))
        return is_unusual(registration, "a node without a plain name");
    for (size_t i = 0; i < count; i++)
        registration->has_aliases |= HAS_KEY(&infos[i], PMIX_HOSTNAME_ALIASES);
    if (!add_node(registration, name, &row))
        return false;
    return strcmp(name.hostname, pmix_globals.hostname) == 0
               ? pass_to_hash(registration, array)
               : publish_node(registration->job, infos, count);
}

/* A lone key of a node is for this one. Should that be another's alias, it would be for that. */
static bool take_lone_node_key(struct registration *registration, const pmix_info_t *info)
{
    uint32_t row;
    if (registration->has_aliases &&
        !find_node(job_segment(registration->job), pmix_globals.hostname, NO_ID, &row))
        return is_unusual(registration, "a node that may be known by an alias");
    return add_node(registration, (struct node_name){pmix_globals.hostname, NO_ID}, &row) &&
           pass_to_hash(registration, info);
}

static bool take_rank_array(struct registration *registration, const pmix_info_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(&array->value, &count);
    if (count == 0 || !HAS_KEY(infos, PMIX_RANK) || infos->value.type != PMIX_PROC_RANK ||
        infos->value.data.rank >= registration->ranks)
        return is_unusual(registration, "a rank's data that does not start with a rank of the job");
    pmix_rank_t rank = infos->value.data.rank;
    bool has_app = false;
    for (size_t i = 1; i < count; i++) {
        if (infos[i].value.type == PMIX_DATA_ARRAY && key_kind(infos[i].key) & KIND_CONTAINER)
            return is_unusual(registration, "arrays within a rank's data");
        has_app |= HAS_KEY(&infos[i], PMIX_APPNUM);
        columns_put(registration->columns, rank, i, infos[i].key, &infos[i].value);
    }
    if (!has_app)
        columns_put(registration->columns, rank, 0, PMIX_APPNUM,
                    &(pmix_value_t){PMIX_UINT32, .data.uint32 = 0});
    /* hash takes the server's own app from the rank that has the server's number. */
    return rank != pmix_globals.myid.rank || pass_to_hash(registration, array);
}

/* Each pmix_info_t takes nine cache lines, so the processor does not see the next ones coming. */
static void prefetch_later_arrays(const struct registration *registration, const pmix_info_t *info)
{
    if (registration->info + registration->count - info <= 8)
        return;
    __builtin_prefetch(&info[8].value);
    __builtin_prefetch(info[4].value.data.darray);
    size_t count;
    const pmix_info_t *infos = infos_in(&info[2].value, &count);
    for (size_t i = 0; i < MIN(count, 16); i++) {
        __builtin_prefetch(infos[i].key);
        __builtin_prefetch(&infos[i].value);
    }
    infos = infos_in(&info[1].value, &count);
    for (size_t i = 0; i < MIN(count, 16); i++)
        if (infos[i].value.type == PMIX_STRING)
            __builtin_prefetch(infos[i].value.data.string);
}

static bool take_host_data(struct registration *registration)
{
    bool ok = true;
    for (const pmix_info_t *info = registration->info;
         ok && info < registration->info + registration->count; info++) {
        prefetch_later_arrays(registration, info);
        if (HAS_KEY(info, PMIX_PROC_DATA))
            ok = take_rank_array(registration, info);
        else if (HAS_KEY(info, PMIX_NODE_INFO_ARRAY))
            ok = take_node_array(registration, info);
        else if ((key_kind(info->key) & KIND_REALM) == REALM_NODE)
            ok = take_lone_node_key(registration, info);
        else if (&info->value != registration->node_map &&
                 &info->value != registration->process_map)
            ok = pass_to_hash(registration, info);
    }
    return ok;
}

static bool derive_rank_data(struct registration *registration)
{
    uint8_t *seen = calloc(howmany(registration->ranks, NBBY), 1);
    bool ok = seen != NULL;
    for (uint32_t id = 0; ok && id < registration->node_count; id++) {
        const struct mapped_node *node = &registration->nodes[id];
        char *next = node->peers;
        for (uint32_t place = 0; place < node->size; place++, next++) {
            unsigned long rank = strtoul(next, &next, 10);
            ok = rank < registration->ranks && !isset(seen, rank) &&
                 *next == (place + 1 < node->size ? ',' : '\0');
            if (!ok)
                break;
            setbit(seen, rank);
            columns_put(registration->columns, rank, 0, PMIX_HOSTNAME,
                        &(pmix_value_t){PMIX_STRING, .data.string = node->hostname});
            if (registration->has_rank_data && !DERIVED_KEYS_YIELD)
                continue;
            const pmix_value_t local_rank = {PMIX_UINT16, .data.uint16 = place};
            columns_put(registration->columns, rank, 1, PMIX_NODEID,
                        &(pmix_value_t){PMIX_UINT32, .data.uint32 = id});
            columns_put(registration->columns, rank, 2, PMIX_LOCAL_RANK, &local_rank);
            columns_put(registration->columns, rank, 3, PMIX_NODE_RANK, &local_rank);
        }
    }
    free(seen);
    return ok ||
           is_unusual(registration, "a process map with ranks that repeat or lie outside the job");
}

enum {
    DERIVED_NODE_KEYS = 5
};

/* A node gets its place in the maps as its id, unless the host has named it before. */
static size_t describe_node(const struct registration *registration, uint32_t id, bool is_new,
                            pmix_info_t infos[DERIVED_NODE_KEYS])
{
    const struct mapped_node *node = &registration->nodes[id];
    infos[0] = (pmix_info_t){PMIX_HOSTNAME, .value = {PMIX_STRING, .data.string = node->hostname}};
    infos[1] = (pmix_info_t){PMIX_LOCAL_PEERS, .value = {PMIX_STRING, .data.string = node->peers}};
    infos[2] = (pmix_info_t){
        PMIX_LOCALLDR, .value = {PMIX_PROC_RANK, .data.rank = strtoul(node->peers, NULL, 10)}};
    infos[3] = (pmix_info_t){PMIX_LOCAL_SIZE, .value = {PMIX_UINT32, .data.uint32 = node->size}};
    infos[4] = (pmix_info_t){PMIX_NODEID, .value = {PMIX_UINT32, .data.uint32 = id}};
    return is_new ? DERIVED_NODE_KEYS : DERIVED_NODE_KEYS - 1;
}

static bool derive_node_data(struct registration *registration)
{
    for (uint32_t id = 0, row; id < registration->node_count && !registration->job->failed; id++) {
        const char *hostname = registration->nodes[id].hostname;
        bool is_new = !find_node(job_segment(registration->job), hostname, NO_ID, &row);
        if (is_new && registration->has_aliases)
            return is_unusual(registration, "a node that may be known by an alias");
        if (is_new && !add_node(registration, (struct node_name){hostname, id}, &row))
            return false;
        if (id != registration->own_node && strcmp(hostname, pmix_globals.hostname) == 0)
            return is_unusual(registration, "maps that name this node twice");
        pmix_info_t infos[DERIVED_NODE_KEYS];
        if (id == registration->own_node)
            registration->own_node_is_new = is_new;
        else
            publish_node(registration->job, infos, describe_node(registration, id, is_new, infos));
    }
    return true;
}

static bool fill_segment(struct registration *registration)
{
    struct job *job = registration->job;
    uint32_t own_row;
    job_create_segment(job);
    if (job->failed || (registration->columns = columns_create(job, registration->ranks)) == NULL)
        return false;
    /* What comes later replaces what came before. */
    bool ok = DERIVED_KEYS_YIELD ? derive_rank_data(registration) && take_host_data(registration)
                                 : take_host_data(registration) && derive_rank_data(registration);
    if (!ok || !derive_node_data(registration))
        return false;
    columns_publish(registration->columns);
    if (job->failed)
        return false;
    if (!find_node(job_segment(job), pmix_globals.hostname, NO_ID, &own_row))
        own_row = NO_ID;
    return defer_job_data(job, registration->ranks, own_row);
}

static pmix_status_t store_derived_job_data(const struct registration *registration)
{
    pmix_info_t infos[DERIVED_NODE_KEYS];
    pmix_data_array_t own_node = {PMIX_INFO, 0, infos};
    if (registration->own_node != NO_ID)
        own_node.size = describe_node(registration, registration->own_node,
                                      registration->own_node_is_new, infos);
    struct {
        bool wanted;
        const char *key;
        pmix_value_t value;
    } derived[] = {
        {!registration->has_node_count,
         PMIX_NUM_NODES,
         {PMIX_UINT32, .data.uint32 = registration->node_count}},
        {own_node.size != 0, PMIX_NODE_INFO_ARRAY, {PMIX_DATA_ARRAY, .data.darray = &own_node}},
        {true, PMIX_NODE_LIST, {PMIX_STRING, .data.string = registration->node_list}},
        {!registration->has_job_size,
         PMIX_JOB_SIZE,
         {PMIX_UINT32, .data.uint32 = registration->mapped_ranks}},
        {!registration->has_max_procs,
         PMIX_MAX_PROCS,
         {PMIX_UINT32, .data.uint32 = registration->mapped_ranks}},
    };
    pmix_status_t status = PMIX_SUCCESS;
    for (size_t i = 0; i < sizeof(derived) / sizeof(*derived) && status == PMIX_SUCCESS; i++)
        if (derived[i].wanted)
            status = hash_store(registration->job->nspace->nspace, PMIX_RANK_WILDCARD,
                                PMIX_INTERNAL, derived[i].key, &derived[i].value);
    return status;
}

/* The local ranks must be there, since Slurm's forked tasks fetch their data and lack the segment.
 */
static pmix_status_t fill_hash(const struct registration *registration)
{
    struct job *job = registration->job;
    /* Given no value at all, hash would not add the server's own. */
    pmix_info_t stand_in = {PMIX_NUM_NODES,
                            .value = {PMIX_UINT32, .data.uint32 = registration->node_count}};
    pmix_status_t status = hash->cache_job_info((struct pmix_namespace_t *)job->nspace,
                                                registration->for_hash ?: &stand_in,
                                                MAX(registration->for_hash_count, 1));
    if (status == PMIX_SUCCESS)
        status = store_derived_job_data(registration);
    if (registration->own_node == NO_ID)
        return status;
    const struct mapped_node *node = &registration->nodes[registration->own_node];
    char *next = node->peers;
    for (uint32_t place = 0; place < node->size && status == PMIX_SUCCESS; place++, next++)
        status = copy_rank_data(job, strtoul(next, &next, 10)) ? PMIX_SUCCESS : PMIX_ERR_NOMEM;
    return status;
}

pmix_status_t register_into_segment(struct job *job, pmix_info_t info[], size_t count)
{
    struct registration registration = {job, info, .count = count};
    pmix_status_t status = PMIX_ERR_TAKE_NEXT_OPTION;
    if (survey(&registration) && read_maps(&registration) && fill_segment(&registration)) {
        status = fill_hash(&registration);
        publish_common_data(job);
    } else {
        ds_writer_destroy(job->writer);
        job->writer = NULL;
        job->node_rows = 0;
        if (registration.obstacle != NULL && !job->failed)
            say_if_verbose("job %s " MESSAGE_REGISTERED_THROUGH_HASH ", because of %s",
                           job->nspace->nspace, registration.obstacle);
    }
    columns_free(registration.columns);
    free(registration.for_hash);
    free(registration.nodes);
    free(registration.hostnames);
    free(registration.peer_lists);
    free(registration.node_list);
    return status;
}

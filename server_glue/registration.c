#include "server_glue/registration.h"

#include <sys/param.h>

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/message.h"
#include "server_glue/registration_steps.h"
#include "server_glue/units.h"

bool pass_to_hash(struct registration *registration, const pmix_info_t *info)
{
    note_nodes_in_apps(info->key, &info->value);
    if (registration->for_hash_count == registration->for_hash_capacity) {
        size_t capacity = 2 * registration->for_hash_capacity + 32;
        pmix_info_t *larger = reallocarray(registration->for_hash, capacity, sizeof(*larger));
        if (larger == NULL)
            return unusual(registration, "a lack of memory");
        registration->for_hash = larger;
        registration->for_hash_capacity = capacity;
    }
    registration->for_hash[registration->for_hash_count++] = *info;
    return true;
}

typedef bool step_fn(struct registration *registration, const pmix_info_t *info, bool in_job_array);

/* Takes the step for each value, and for those within a job's array in place of the array. */
static inline bool for_each_value(struct registration *registration, step_fn *step)
{
    for (const pmix_info_t *info = registration->info;
         info < registration->info + registration->count; info++) {
        size_t count = 0;
        const pmix_info_t *values =
            HAS_KEY(info, PMIX_JOB_INFO_ARRAY) ? infos_in(&info->value, &count) : NULL;
        if (count == 0 && !step(registration, info, false))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!step(registration, &values[i], true))
                return false;
    }
    return true;
}

static bool note_map(struct registration *registration, const pmix_value_t **map,
                     const pmix_info_t *info)
{
    if (*map != NULL)
        return unusual(registration, "a map that comes twice");
    *map = &info->value;
    return true;
}

static bool survey(struct registration *registration, const pmix_info_t *info, bool in_job_array)
{
    registration->job_array_values += in_job_array;
    if (HAS_KEY(info, PMIX_PROC_DATA)) {
        registration->has_rank_data |= !in_job_array;
    } else if (HAS_KEY(info, PMIX_NODE_MAP)) {
        return note_map(registration, &registration->node_map, info);
    } else if (HAS_KEY(info, PMIX_PROC_MAP)) {
        return note_map(registration, &registration->process_map, info);
    } else if (HAS_KEY(info, PMIX_NODE_INFO_ARRAY)) {
        registration->node_arrays++;
    } else if (HAS_KEY(info, PMIX_JOB_SIZE)) {
        if (!in_job_array || !registration->has_job_size)
            registration->ranks = info->value.data.uint32;
        registration->has_job_size = true;
    } else if (!in_job_array || JOB_ARRAY_HOLDS_LONE_KEYS) {
        if (HAS_KEY(info, PMIX_NODEID) && !number_in(&info->value, &registration->own_id))
            registration->own_id = NO_ID;
        registration->has_node_count |= HAS_KEY(info, PMIX_NUM_NODES);
        registration->has_max_procs |= HAS_KEY(info, PMIX_MAX_PROCS);
    }
    return true;
}

/* hash treats a value in a job's array in other ways than a lone one. */
static bool pass_in_job_array(struct registration *registration, const pmix_info_t *info)
{
    if (registration->job_arrays == NULL)
        registration->job_arrays =
            calloc(registration->job_array_values, sizeof(*registration->job_arrays));
    if (registration->job_arrays == NULL)
        return unusual(registration, "a lack of memory");
    pmix_data_array_t *array = &registration->job_arrays[registration->job_array_count++];
    *array = (pmix_data_array_t){PMIX_INFO, 1, (void *)info};
    return pass_to_hash(
        registration,
        &(pmix_info_t){PMIX_JOB_INFO_ARRAY, .value = {PMIX_DATA_ARRAY, .data.darray = array}});
}

static bool take_common_value(struct registration *registration, const pmix_info_t *info,
                              bool in_job_array)
{
    if (HAS_KEY(info, PMIX_PROC_DATA) || &info->value == registration->node_map ||
        &info->value == registration->process_map)
        return true;
    if (HAS_KEY(info, PMIX_NODE_INFO_ARRAY))
        return take_node_array(registration, info);
    note_own_ranks(registration, info);
    bool is_lone = !in_job_array || JOB_ARRAY_HOLDS_LONE_KEYS;
    if (is_lone && (key_kind(info->key) & KIND_REALM) == REALM_NODE && !add_own_node(registration))
        return false;
    return in_job_array ? pass_in_job_array(registration, info) : pass_to_hash(registration, info);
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

static bool take_rank_value(struct registration *registration, const pmix_info_t *info,
                            bool in_job_array)
{
    if (!in_job_array)
        prefetch_later_arrays(registration, info);
    return HAS_KEY(info, PMIX_PROC_DATA) ? take_rank_array(registration, info) : true;
}

/* What comes later replaces what came before. */
static bool fill_columns(struct registration *registration)
{
    if (DERIVED_KEYS_YIELD && !derive_rank_data(registration))
        return false;
    if (!for_each_value(registration, take_rank_value))
        return false;
    if (!DERIVED_KEYS_YIELD && !derive_rank_data(registration))
        return false;
    columns_publish(registration->columns);
    return true;
}

static bool fill_segment(struct registration *registration)
{
    struct job *job = registration->job;
    registration->sources = calloc(registration->node_arrays + registration->node_count + 1,
                                   sizeof(*registration->sources));
    if (registration->sources == NULL)
        return unusual(registration, "a lack of memory");
    job_create_segment(job);
    registration->columns = columns_create(job, registration->ranks);
    if (!job_has_segment(job) || registration->columns == NULL)
        return false;
    if (!for_each_value(registration, take_common_value) || !find_own_place(registration))
        return false;
    if (!fill_columns(registration) || !derive_node_data(registration) || !job_has_segment(job))
        return false;
    if (!gate_defer(&job->gate, registration->ranks, job->node_rows))
        return false;
    for (uint32_t row = 0; row < job->node_rows; row++)
        if (registration->sources[row].is_in_hash)
            gate_mark_node(&job->gate, row);
    return true;
}

static pmix_status_t store_derived_job_data(const struct registration *registration)
{
    struct {
        bool wanted;
        const char *key;
        pmix_value_t value;
    } derived[] = {
        {!registration->has_node_count,
         PMIX_NUM_NODES,
         {PMIX_UINT32, .data.uint32 = registration->nodes_with_ranks}},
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

/* Slurm's forked tasks fetch their own data, and lack the segment. */
static bool copy_local_ranks(const struct registration *registration)
{
    struct job *job = registration->job;
    const char *peers = registration->own_node != NO_ID
                            ? registration->nodes[registration->own_node].peers
                            : registration->own_peers;
    if (peers == NULL) /* any rank may then be local */
        return job->local_size == 0 || gate_copy_job_data(&job->gate, job_segment(job));
    for (; *peers != '\0'; peers += *peers == ',') {
        if (!gate_copy_rank_data(&job->gate, job_segment(job), strtoul(peers, NULL, 10)))
            return false;
        peers = strchrnul(peers, ',');
    }
    return true;
}

static pmix_status_t fill_hash(const struct registration *registration)
{
    struct job *job = registration->job;
    /* Given no value at all, hash would not add the server's own, as it does after the maps. */
    pmix_info_t stand_in = {PMIX_NUM_NODES,
                            .value = {PMIX_UINT32, .data.uint32 = registration->nodes_with_ranks}};
    pmix_status_t status = hash->cache_job_info(
        (struct pmix_namespace_t *)job->nspace, registration->for_hash ?: &stand_in,
        registration->for_hash_count ?: has_maps(registration));
    if (status == PMIX_SUCCESS)
        status = store_derived_node_data(registration);
    if (status == PMIX_SUCCESS && has_maps(registration))
        status = store_derived_job_data(registration);
    if (status == PMIX_SUCCESS && !copy_local_ranks(registration))
        status = PMIX_ERR_NOMEM;
    return status;
}

enum {
    FEW_RANKS = 8 /* hash holds so many in less memory than a segment does */
};

/* A daemon may keep thousands of tiny jobs that no rank here reads: those of other nodes, and
 * tools, which PRRTE registers as one local rank without maps. */
static bool needs_segment(const struct registration *registration)
{
    size_t local_size = registration->job->local_size;
    bool is_tool = local_size == 1 && !has_maps(registration);
    if ((local_size != 0 && !is_tool) || registration->node_count > 1 ||
        registration->ranks > FEW_RANKS)
        return true;
    registration->job->registration_obstacle = "a job too small to gain";
    return false;
}

pmix_status_t register_into_segment(struct job *job, pmix_info_t info[], size_t count)
{
    struct registration registration = {job, info, .count = count, .own_node = NO_ID,
                                        .own_id = NO_ID};
    pmix_status_t status = PMIX_ERR_TAKE_NEXT_OPTION;
    job->registration_obstacle = "a segment that could not be filled";
    if (for_each_value(&registration, survey) && read_maps(&registration) &&
        needs_segment(&registration) && fill_segment(&registration)) {
        status = fill_hash(&registration);
        job->has_derived_values = has_maps(&registration);
        job->is_registered_directly = true;
        say_if_verbose("job %s " MESSAGE_REGISTERED " directly", job->nspace->nspace);
    } else {
        job_discard_segment(job);
        if (registration.obstacle != NULL && job->state == JOB_IN_HASH) {
            job->registration_obstacle = registration.obstacle;
            say_if_verbose(MESSAGE_THROUGH_HASH, job->nspace->nspace, registration.obstacle);
        }
    }
    columns_free(registration.columns);
    free(registration.for_hash);
    free(registration.job_arrays);
    free(registration.sources);
    free(registration.nodes);
    free(registration.hostnames);
    free(registration.peer_lists);
    free(registration.node_list);
    return status;
}

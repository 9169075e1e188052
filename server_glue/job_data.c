#include "server_glue/job_data.h"

#include "adapter/codec.h"
#include "adapter/hash_realms.h"
#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/deferred.h"
#include "server_glue/qualified.h"
#include "server_glue/realms.h"

enum {
    MAX_SHORT_STRING = 256
};

/* libpmix reads some small values as they arrive, and needs the sessions and apps in hash. */
static bool belongs_in_short_reply(const pmix_kval_t *pair)
{
    const pmix_value_t *value = pair->value;
    uint8_t kind = key_kind(pair->key);
    if (kind & KIND_CONTAINER)
        return !PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY);
    if ((kind & KIND_REALM) != REALM_JOB)
        return true;
    if (value->type == PMIX_STRING && value->data.string != NULL)
        return strlen(value->data.string) <= MAX_SHORT_STRING;
    return value->type != PMIX_BYTE_OBJECT && value->type != PMIX_REGEX &&
           value->type != PMIX_COMPRESSED_STRING && value->type != PMIX_DATA_ARRAY;
}

static pmix_status_t fetch_common_data(struct job *job)
{
    clear_kvals(&job->short_reply);
    pmix_status_t status = hash_fetch_common_data(job->nspace, &job->short_reply);
    job->short_reply_outdated = status != PMIX_SUCCESS;
    return status;
}

static void shorten_reply(struct job *job)
{
    pmix_kval_t *pair, *next;
    PMIX_LIST_FOREACH_SAFE(pair, next, &job->short_reply, pmix_kval_t) {
        if (!belongs_in_short_reply(pair)) {
            pmix_list_remove_item(&job->short_reply, &pair->super);
            PMIX_RELEASE(pair);
        }
    }
}

bool update_short_reply(struct job *job)
{
    if (job->short_reply_outdated && fetch_common_data(job) == PMIX_SUCCESS)
        shorten_reply(job);
    return !job->short_reply_outdated;
}

void publish_common_data(struct job *job)
{
    pmix_status_t status = fetch_common_data(job);
    if (status == PMIX_SUCCESS)
        publish_realms(job, &job->short_reply);
    else
        job_fail(job, "reading the job's data", status);
    shorten_reply(job);
}

/* A value that equals its column's needs no entry in the rank's row. */
static void put_if_changed(struct job *job, enum table table, pmix_rank_t rank,
                           const pmix_kval_t *pair)
{
    struct ds_bytes published;
    uint32_t scratch;
    if (!find_in_table(job_segment(job), table, rank, pair->key, &published, &scratch) ||
        !encodes_as(pair->value, published))
        job_put(job, table, rank, pair->key, pair->value);
}

static void publish_rank(struct job *job, pmix_rank_t rank, pmix_scope_t scope, enum table table)
{
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    pmix_status_t status = hash_fetch_rank(job->nspace->nspace, rank, scope, &pairs);
    if (status == PMIX_ERR_NOMEM)
        job_fail(job, "reading a rank's data", status);
    bool has_qualified = false;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t) {
        if (key_is_qualified_value(pair->key))
            has_qualified = true;
        else
            put_if_changed(job, table, rank, pair);
    }
    PMIX_LIST_DESTRUCT(&pairs);
    if (has_qualified && table == TABLE_RANK)
        job->partly_published = true;
    else if (has_qualified)
        publish_all_qualified(job, table, rank);
}

void publish_job_data(struct job *job)
{
    pmix_rank_t size = job->nspace->nprocs;
    publish_common_data(job);
    for (pmix_rank_t rank = 0; rank < size && !job->failed; rank++)
        publish_rank(job, rank, PMIX_INTERNAL, TABLE_RANK);
}

void publish_earlier_puts(struct job *job)
{
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &job->nspace->ranks, pmix_rank_info_t)
        if (info->modex_recvd)
            publish_rank(job, info->pname.rank, PMIX_LOCAL, TABLE_LOCAL);
    for (pmix_rank_t rank = 0; rank < job->nspace->nprocs && !job->failed; rank++)
        if (local_rank(job->nspace, rank) == NULL)
            publish_rank(job, rank, PMIX_REMOTE, TABLE_REMOTE);
}

static bool is_map(const char *key)
{
    return strcmp(key, PMIX_NODE_MAP) == 0 || strcmp(key, PMIX_PROC_MAP) == 0;
}

/* Returns PMIX_RANK_INVALID unless the array starts with a rank of the job. */
static pmix_rank_t rank_of_array(const struct job *job, const pmix_value_t *value)
{
    size_t count;
    const pmix_info_t *first = infos_in(value, &count);
    return count > 0 && first->value.type == PMIX_PROC_RANK &&
                   first->value.data.rank < job->nspace->nprocs
               ? first->value.data.rank
               : PMIX_RANK_INVALID;
}

/* Whether the value can change any part of the job's data. */
static bool is_far_reaching(const struct job *job, const char *key, const pmix_value_t *value)
{
    return is_map(key) || strcmp(key, PMIX_JOB_INFO_ARRAY) == 0 ||
           (strcmp(key, PMIX_PROC_DATA) == 0 && rank_of_array(job, value) == PMIX_RANK_INVALID);
}

/* hash merges an array into what it has, and so it must have all of that. */
bool prepare_for_job_value(struct job *job, const char *key, const pmix_value_t *value)
{
    if (job->deferred == NULL || value == NULL)
        return true;
    if (is_far_reaching(job, key, value))
        return copy_all_job_data(job);
    if (strcmp(key, PMIX_NODE_INFO_ARRAY) != 0)
        return true;
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    uint32_t row;
    return copy_node_data(
        job, find_named_node(job_segment(job), infos, count, NULL, &row) ? row : ALL_NODES);
}

/* libpmix may store a whole job's arrays one by one, so each must cost little. */
static void publish_container(struct job *job, const char *key, const pmix_value_t *value)
{
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    if (key_is_qualified_value(key))
        job->partly_published = true;
    else if (strcmp(key, PMIX_PROC_DATA) == 0)
        publish_rank(job, rank_of_array(job, value), PMIX_INTERNAL, TABLE_RANK);
    else if (strcmp(key, PMIX_NODE_INFO_ARRAY) != 0 || !publish_node(job, infos, count))
        publish_common_data(job);
}

void publish_job_value(struct job *job, pmix_rank_t rank, const char *key,
                       const pmix_value_t *value)
{
    uint8_t kind = key_kind(key);
    bool of_job = rank == PMIX_RANK_WILDCARD, of_realm = of_job && (kind & KIND_REALM) != REALM_JOB;
    if (value != NULL && (of_job || kind & KIND_CONTAINER) && is_far_reaching(job, key, value)) {
        publish_job_data(job);
    } else if (value != NULL && kind & KIND_CONTAINER) {
        publish_container(job, key, value);
    } else if (of_realm) {
        publish_common_data(job);
    } else if (of_job || rank < job->nspace->nprocs) {
        enum table table = of_job ? TABLE_JOB : TABLE_RANK;
        if (value == NULL)
            job_remove(job, table, of_job ? 0 : rank, key);
        else
            job_put(job, table, of_job ? 0 : rank, key, value);
        job->short_reply_outdated |= of_job;
    }
}

/* hash passes some keys on to others in libpmix, and keeps no value for them. */
static void publish_if_kept(struct job *job, const char *key)
{
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    pmix_status_t status =
        hash_fetch_key(job->nspace->nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, key, &pairs);
    if (status == PMIX_ERR_NOMEM)
        job_fail(job, "reading the job's data", status);
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t)
        publish_job_value(job, PMIX_RANK_WILDCARD, key, pair->value);
    PMIX_LIST_DESTRUCT(&pairs);
}

void publish_job_values(struct job *job, const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_far_reaching(job, info[i].key, &info[i].value)) {
            publish_job_data(job);
            return;
        }
    }
    bool of_realms = false;
    for (size_t i = 0; i < count; i++) {
        uint8_t kind = key_kind(info[i].key);
        if (kind & KIND_CONTAINER)
            publish_container(job, info[i].key, &info[i].value);
        /* libpmix stores this one for every job, and a fetch would leak 32 bytes on 4.2.2. */
        else if (PMIX_CHECK_KEY(&info[i], PMIX_BFROPS_MODULE))
            publish_job_value(job, PMIX_RANK_WILDCARD, info[i].key, &info[i].value);
        else if ((kind & KIND_REALM) == REALM_JOB)
            publish_if_kept(job, info[i].key);
        else
            of_realms = true;
    }
    if (of_realms)
        publish_common_data(job);
}

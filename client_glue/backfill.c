#include "client_glue/backfill.h"

#include "adapter/kval.h"
#include "client_glue/answer.h"
#include "dstore/walk.h"

/* hash takes a time that grows with the square of their number, so they are copied once. */
static bool has_all_nodes;

void backfill_reset(void)
{
    has_all_nodes = false;
}

static pmix_status_t store_qualified_values(pmix_rank_t rank, const pmix_value_t *array)
{
    size_t count;
    pmix_info_t *infos = (pmix_info_t *)infos_in(array, &count);
    pmix_status_t status = PMIX_SUCCESS;
    for (size_t i = 0; i < count && status == PMIX_SUCCESS; i++)
        status = hash_store(attachment.self.nspace, rank, PMIX_INTERNAL, PMIX_QUALIFIED_VALUE,
                            &infos[i].value);
    return status;
}

static pmix_status_t copy_value(pmix_rank_t rank, struct ds_name key, struct ds_bytes bytes)
{
    /* A reply from the server may have overwritten a private value in hash. */
    const struct private_entry *entry = private_find(rank, key);
    if (entry != NULL && entry->state == PRIVATE_VALUE)
        return hash_store(attachment.self.nspace, rank, PMIX_INTERNAL, key.text,
                          (pmix_value_t *)&entry->value);
    if (entry != NULL && entry->state == PRIVATE_IN_HASH)
        return PMIX_SUCCESS;
    pmix_value_t value;
    pmix_status_t status = decode_value(bytes, &value);
    if (status != PMIX_SUCCESS)
        return status;
    status = key_is_qualified_value(key.text)
                 ? store_qualified_values(rank, &value)
                 : hash_store(attachment.self.nspace, rank, PMIX_INTERNAL, key.text, &value);
    PMIX_VALUE_DESTRUCT(&value);
    return status;
}

static bool copy_entry(const struct ds_entry *entry, void *context)
{
    (void)context;
    pmix_rank_t rank = entry->table == TABLE_JOB ? PMIX_RANK_WILDCARD : entry->row;
    return copy_value(rank, entry->key, entry->value) == PMIX_SUCCESS;
}

static bool copy_key(struct ds_segment segment, pmix_rank_t rank, const char *text)
{
    struct ds_name name = ds_name_of(text);
    struct ds_key_id key;
    struct ds_bytes bytes;
    return ds_find_key(segment, name, &key) != DS_FOUND ||
           find_published(segment, rank, key, &bytes) != DS_FOUND ||
           copy_value(rank, name, bytes) == PMIX_SUCCESS;
}

/* For an undefined rank, hash gives the value of the lowest rank that has the key. */
static bool copy_first_values(struct ds_segment segment, const char *key)
{
    uint32_t rank;
    for (enum table table = TABLE_REMOTE; table <= TABLE_RANK; table++)
        if (find_first_row(segment, table, key, &rank) && !copy_key(segment, rank, key))
            return false;
    return true;
}

static bool copy_rank(struct ds_segment segment, pmix_rank_t rank)
{
    return ds_walk_row(segment, TABLE_RANK, rank, copy_entry, NULL) &&
           ds_walk_row(segment, TABLE_LOCAL, rank, copy_entry, NULL) &&
           ds_walk_row(segment, TABLE_REMOTE, rank, copy_entry, NULL);
}

static bool store_node_array(pmix_list_t *pairs)
{
    pmix_data_array_t array = {PMIX_INFO, 0,
                               calloc(pmix_list_get_size(pairs), sizeof(pmix_info_t))};
    if (array.array == NULL)
        return false;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        pmix_info_t *info = (pmix_info_t *)array.array + array.size++;
        PMIX_LOAD_KEY(info->key, pair->key);
        info->value = *pair->value;
    }
    pmix_status_t status =
        hash_store(attachment.self.nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, PMIX_NODE_INFO_ARRAY,
                   &(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
    free(array.array);
    return status == PMIX_SUCCESS;
}

static bool copy_node(struct ds_segment segment, uint32_t row)
{
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    bool ok = ds_walk_row(segment, TABLE_INDEX, INDEX_FIRST_NODE + row, append_entry, &pairs) &&
              ds_walk_row(segment, TABLE_NODE, row, append_entry, &pairs) &&
              (pmix_list_is_empty(&pairs) || store_node_array(&pairs));
    PMIX_LIST_DESTRUCT(&pairs);
    return ok;
}

static bool copy_all_nodes(struct ds_segment segment)
{
    uint32_t limit = ds_row_limit(segment, TABLE_INDEX);
    for (uint32_t row = 0; !has_all_nodes && INDEX_FIRST_NODE + row < limit; row++)
        if (!copy_node(segment, row))
            return false;
    return has_all_nodes = true;
}

/* hash takes the first qualifier that names a node. A name that we lack may be an alias. */
static bool copy_named_node(struct ds_segment segment, const struct fetch *request)
{
    struct question named = {.hostname = request->key != NULL ? pmix_globals.hostname : NULL,
                             .id = NO_ID};
    for (size_t i = 0; i < request->count; i++) {
        const pmix_info_t *info = &request->qualifiers[i];
        if (HAS_KEY(info, PMIX_HOSTNAME) || HAS_KEY(info, PMIX_NODEID)) {
            named.hostname = NULL;
            read_qualifier(&named, info);
            break;
        }
    }
    uint32_t row;
    return find_node(segment, named.hostname, named.id, &row) ? copy_node(segment, row)
                                                              : copy_all_nodes(segment);
}

static bool may_read_nodes(const struct fetch *request)
{
    return fetch_has_directive(request, PMIX_NODE_INFO) ||
           (request->key != NULL && (key_kind(request->key) & KIND_REALM) == REALM_NODE);
}

static bool copy_job_data(struct ds_segment segment)
{
    return ds_walk_table(segment, TABLE_JOB, copy_entry, NULL) && copy_all_nodes(segment) &&
           ds_walk_table(segment, TABLE_RANK, copy_entry, NULL);
}

static bool copy_key_for(struct ds_segment segment, pmix_rank_t rank, const char *key)
{
    return rank == PMIX_RANK_UNDEF ? copy_first_values(segment, key) : copy_key(segment, rank, key);
}

static bool copy_for(struct ds_segment segment, const struct fetch *request)
{
    pmix_rank_t rank = request->proc->rank;
    if (!PMIX_RANK_IS_VALID(rank) && may_read_nodes(request) && !copy_named_node(segment, request))
        return false;
    if (request->key != NULL)
        return copy_key_for(segment, rank, request->key) &&
               (!fetch_is_qualified(request) || copy_key_for(segment, rank, PMIX_QUALIFIED_VALUE));
    if (PMIX_RANK_IS_VALID(rank))
        return copy_rank(segment, rank);
    if (rank == PMIX_RANK_WILDCARD)
        return copy_job_data(segment);
    return may_read_nodes(request) ||
           (copy_job_data(segment) && ds_walk_table(segment, TABLE_LOCAL, copy_entry, NULL) &&
            ds_walk_table(segment, TABLE_REMOTE, copy_entry, NULL));
}

pmix_status_t backfill_for(struct ds_segment segment, const struct fetch *request)
{
    return copy_for(segment, request) ? PMIX_SUCCESS : PMIX_ERR_NOMEM;
}

pmix_status_t backfill_job_data(struct ds_segment segment)
{
    return copy_job_data(segment) ? PMIX_SUCCESS : PMIX_ERR_NOMEM;
}

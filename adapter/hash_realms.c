#include "adapter/hash_realms.h"

#include "adapter/kval.h"

bool fetch_reads_nodes(struct ds_segment segment, const struct fetch *request, uint32_t *row)
{
    if (PMIX_RANK_IS_VALID(request->proc->rank) ||
        !(fetch_has_directive(request, PMIX_NODE_INFO) ||
          (request->key != NULL && (key_kind(request->key) & KIND_REALM) == REALM_NODE)))
        return false;
    /* A name that the segment lacks may be an alias. */
    if (!find_named_node(segment, request->qualifiers, request->count,
                         request->key != NULL ? pmix_globals.hostname : NULL, row))
        *row = ALL_NODES;
    return true;
}

static bool store_array(const char *nspace, const char *key, pmix_list_t *pairs)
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
    pmix_status_t status = hash_store(nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, key,
                                      &(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
    free(array.array);
    return status == PMIX_SUCCESS;
}

bool copy_node_to_hash(struct ds_segment segment, const char *nspace, uint32_t row)
{
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    bool ok = ds_walk_row(segment, TABLE_INDEX, INDEX_FIRST_NODE + row, append_entry, &pairs) &&
              ds_walk_row(segment, TABLE_NODE, row, append_entry, &pairs) &&
              (pmix_list_is_empty(&pairs) || store_array(nspace, PMIX_NODE_INFO_ARRAY, &pairs));
    PMIX_LIST_DESTRUCT(&pairs);
    return ok;
}

static bool copy_numbered_row(struct ds_segment segment, const char *nspace, enum table table,
                              uint32_t row, uint32_t number)
{
    bool is_app = table == TABLE_APP;
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    bool ok =
        append_decoded(&pairs, is_app ? PMIX_APPNUM : PMIX_SESSION_ID,
                       (struct ds_bytes){&number, sizeof(number), PMIX_UINT32}) == PMIX_SUCCESS &&
        ds_walk_row(segment, table, row, append_entry, &pairs) &&
        (pmix_list_get_size(&pairs) == 1 ||
         store_array(nspace, is_app ? PMIX_APP_INFO_ARRAY : PMIX_SESSION_INFO_ARRAY, &pairs));
    PMIX_LIST_DESTRUCT(&pairs);
    return ok;
}

bool copy_apps_and_session_to_hash(struct ds_segment segment, const char *nspace)
{
    for (uint32_t row = 0; row < ds_row_limit(segment, TABLE_APP); row++)
        if (!copy_numbered_row(segment, nspace, TABLE_APP, row, app_in_row(segment, row)))
            return false;
    uint32_t id;
    return !find_number(segment, TABLE_INDEX, INDEX_JOB, PMIX_SESSION_ID, &id) ||
           copy_numbered_row(segment, nspace, TABLE_SESSION, 0, id);
}

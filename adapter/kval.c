#include "adapter/kval.h"

#include "adapter/codec.h"

pmix_value_t *append_kval(pmix_list_t *list, const char *key)
{
    pmix_kval_t *pair = PMIX_NEW(pmix_kval_t);
    if (pair == NULL)
        return NULL;
    pair->key = strdup(key);
    pair->value = calloc(1, sizeof(*pair->value));
    if (pair->key == NULL || pair->value == NULL) {
        PMIX_RELEASE(pair);
        return NULL;
    }
    pmix_list_append(list, &pair->super);
    return pair->value;
}

pmix_status_t append_decoded(pmix_list_t *list, const char *key, struct ds_bytes bytes)
{
    pmix_value_t *value = append_kval(list, key);
    if (value == NULL)
        return PMIX_ERR_NOMEM;
    pmix_status_t status = decode_value(bytes, value);
    if (status != PMIX_SUCCESS) {
        pmix_list_item_t *unfinished = pmix_list_remove_last(list);
        PMIX_RELEASE(unfinished);
    }
    return status;
}

bool append_entry(const struct ds_entry *entry, void *list)
{
    pmix_status_t status = append_decoded(list, entry->key.text, entry->value);
    return status == PMIX_SUCCESS || status == PMIX_ERR_UNKNOWN_DATA_TYPE;
}

pmix_kval_t *find_kval(pmix_list_t *list, const char *key)
{
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, list, pmix_kval_t)
        if (strcmp(pair->key, key) == 0)
            return pair;
    return NULL;
}

void clear_kvals(pmix_list_t *list)
{
    pmix_list_item_t *item;
    while ((item = pmix_list_remove_first(list)) != NULL)
        PMIX_RELEASE(item);
}

void destruct_kvals(pmix_list_t *list)
{
    PMIX_LIST_DESTRUCT(list);
}

pmix_status_t pack_for(pmix_peer_t *peer, pmix_buffer_t *buffer, const void *item,
                       pmix_data_type_t type)
{
    pmix_status_t status;
    PMIX_BFROPS_PACK(status, peer, buffer, item, 1, type);
    return status;
}

pmix_status_t unpack_from(pmix_peer_t *peer, pmix_buffer_t *buffer, void *item,
                          pmix_data_type_t type)
{
    pmix_status_t status;
    int32_t count = 1;
    PMIX_BFROPS_UNPACK(status, peer, buffer, item, &count, type);
    return status;
}

pmix_status_t unpack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *list)
{
    while (buffer->unpack_ptr < buffer->pack_ptr) {
        pmix_kval_t *pair = PMIX_NEW(pmix_kval_t);
        if (pair == NULL)
            return PMIX_ERR_NOMEM;
        pmix_status_t status = unpack_from(peer, buffer, pair, PMIX_KVAL);
        if (status != PMIX_SUCCESS) {
            PMIX_RELEASE(pair);
            return status;
        }
        pmix_list_append(list, &pair->super);
    }
    return PMIX_SUCCESS;
}

const pmix_info_t *infos_in(const pmix_value_t *value, size_t *count)
{
    const pmix_data_array_t *array = value->type == PMIX_DATA_ARRAY ? value->data.darray : NULL;
    *count = array != NULL && array->type == PMIX_INFO ? array->size : 0;
    return *count != 0 ? array->array : NULL;
}

bool repeats_key(const pmix_info_t infos[], size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(infos[i].key, infos[index].key) == 0)
            return true;
    return false;
}

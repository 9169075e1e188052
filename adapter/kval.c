#include "adapter/kval.h"

#include "adapter/codec.h"

pmix_value_t *append_kval(pmix_list_t *list, const char *key)
{
    struct pair *pair = new_pair();
    if (pair == NULL)
        return NULL;
    pair->key = strdup(key);
    pair->value = calloc(1, sizeof(*pair->value));
    if (pair->key == NULL || pair->value == NULL) {
        release_pair(pair);
        return NULL;
    }
    append_pair(list, pair);
    return pair->value;
}

pmix_status_t append_decoded(pmix_list_t *list, const char *key, struct ds_bytes bytes)
{
    pmix_value_t *value = append_kval(list, key);
    if (value == NULL)
        return PMIX_ERR_NOMEM;
    pmix_status_t status = decode_value(bytes, value);
    if (status != PMIX_SUCCESS)
        delete_pair(list, last_pair(list));
    return status;
}

bool append_entry(const struct ds_entry *entry, void *list)
{
    pmix_status_t status = append_decoded(list, entry->key.text, entry->value);
    return status == PMIX_SUCCESS || status == PMIX_ERR_UNKNOWN_DATA_TYPE;
}

struct pair *find_pair(pmix_list_t *list, const char *key)
{
    FOR_EACH_PAIR(pair, list)
        if (strcmp(pair->key, key) == 0)
            return pair;
    return NULL;
}

void delete_pair(pmix_list_t *list, struct pair *pair)
{
    remove_pair(list, pair);
    release_pair(pair);
}

void clear_kvals(pmix_list_t *list)
{
    for (struct pair *pair; (pair = last_pair(list)) != NULL;)
        delete_pair(list, pair);
}

void borrow_buffer(pmix_buffer_t *buffer, uint8_t type, const void *bytes, size_t size)
{
    char *start = (char *)bytes;
    struct contents *contents = contents_of(buffer);
    memset(buffer, 0, (char *)contents - (char *)buffer);
    *contents = (struct contents){type, start, size != 0 ? start + size : start, start, size, size};
}

pmix_status_t pack_pair(pmix_peer_t *peer, pmix_buffer_t *buffer, const char *key,
                        const pmix_value_t *value)
{
    struct borrowed_pair borrowed = {.pair = {(char *)key, (pmix_value_t *)value}};
    return pack_for(peer, buffer, kval_of(&borrowed.pair), PMIX_KVAL);
}

pmix_status_t unpack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *list)
{
    while (has_unread_bytes(buffer)) {
        struct pair *pair = new_pair();
        if (pair == NULL)
            return PMIX_ERR_NOMEM;
        pmix_status_t status = unpack_from(peer, buffer, kval_of(pair), PMIX_KVAL);
        if (status != PMIX_SUCCESS) {
            release_pair(pair);
            return status;
        }
        append_pair(list, pair);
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

#include "adapter/schema.h"

#include <stdio.h>

#include "adapter/codec.h"
#include "dstore/walk.h"

static const struct {
    const char *key;
    uint8_t flag;
} flagged_keys[] = {
    {PMIX_HOSTNAME, KIND_IDENTITY},
    {PMIX_NODEID, KIND_IDENTITY},
    {PMIX_SESSION_ID, KIND_IDENTITY},
    {PMIX_APPNUM, KIND_IDENTITY},
    {PMIX_NODE_INFO_ARRAY, KIND_CONTAINER},
    {PMIX_APP_INFO_ARRAY, KIND_CONTAINER},
    {PMIX_SESSION_INFO_ARRAY, KIND_CONTAINER},
    {PMIX_JOB_INFO_ARRAY, KIND_CONTAINER},
    {PMIX_PROC_DATA, KIND_CONTAINER},
    {PMIX_QUALIFIED_VALUE, KIND_CONTAINER},
#ifdef PMIX_VERSION_NUMERIC
    {PMIX_VERSION_NUMERIC, KIND_MADE_UP},
#endif
};

uint8_t key_kind(const char *key)
{
    if (!key_is_reserved(key))
        return REALM_JOB;
    uint8_t kind = pmix_check_session_info(key) ? REALM_SESSION
                   : pmix_check_node_info(key)  ? REALM_NODE
                   : pmix_check_app_info(key)   ? REALM_APP
                                                : REALM_JOB;
    for (size_t i = 0; i < sizeof(flagged_keys) / sizeof(*flagged_keys); i++)
        if (strcmp(key, flagged_keys[i].key) == 0)
            kind |= flagged_keys[i].flag;
    return kind;
}

bool find_first_row(struct ds_segment segment, enum table table, const char *key, uint32_t *row)
{
    struct ds_key_id id;
    struct ds_bytes bytes;
    if (ds_find_key(segment, ds_name_of(key), &id) != DS_FOUND || !(id.tables & 1U << table))
        return false;
    uint32_t rows = ds_row_limit(segment, table);
    for (*row = 0; *row < rows; ++*row)
        if (ds_find_value(segment, table, *row, id, &bytes) == DS_FOUND)
            return true;
    return false;
}

bool find_number(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                 uint32_t *number)
{
    struct ds_bytes bytes;
    return ds_lookup(segment, table, row, key, &bytes) == DS_FOUND && decode_number(bytes, number);
}

struct node_id_name node_id_name(uint32_t id)
{
    struct node_id_name name;
    snprintf(name.text, sizeof(name.text), "#%u", id);
    return name;
}

bool find_node(struct ds_segment segment, const char *hostname, uint32_t id, uint32_t *row)
{
    if (hostname == NULL)
        return find_number(segment, TABLE_INDEX, INDEX_NODE_ROWS, node_id_name(id).text, row);
    return *hostname != '#' && find_number(segment, TABLE_INDEX, INDEX_NODE_ROWS, hostname, row);
}

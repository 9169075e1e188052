#include "adapter/schema.h"

#include <stdio.h>

#include "adapter/codec.h"
#include "adapter/kval.h"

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
    {PMIX_VERSION_NUMERIC, KIND_MADE_UP},
};

uint8_t key_kind(const char *key)
{
    if (!key_is_reserved(key))
        return REALM_JOB;
    uint8_t kind = realm_of_key(key);
    for (size_t i = 0; i < sizeof(flagged_keys) / sizeof(*flagged_keys); i++)
        if (strcmp(key, flagged_keys[i].key) == 0)
            kind |= flagged_keys[i].flag;
    return kind;
}

static struct unit unit_of_array(const char *key, const pmix_value_t *value)
{
    size_t count;
    const pmix_info_t *first = infos_in(value, &count);
    struct unit unit = {UNIT_ANY, .is_array = true};
    if (strcmp(key, PMIX_NODE_INFO_ARRAY) == 0)
        unit.kind = UNIT_NODE;
    else if (strcmp(key, PMIX_APP_INFO_ARRAY) == 0)
        unit.kind = UNIT_APP;
    else if (strcmp(key, PMIX_SESSION_INFO_ARRAY) == 0)
        unit.kind = UNIT_SESSION;
    else if (strcmp(key, PMIX_PROC_DATA) == 0 && count > 0 && HAS_KEY(first, PMIX_RANK) &&
             first->value.type == PMIX_PROC_RANK && rank_is_valid(first->value.data.rank))
        unit = (struct unit){UNIT_RANK, true, first->value.data.rank};
    return unit;
}

struct unit unit_of_value(pmix_rank_t rank, const char *key, const pmix_value_t *value)
{
    uint8_t kind = key_kind(key);
    if (kind & KIND_CONTAINER && value != NULL && !key_is_qualified_value(key))
        return unit_of_array(key, value);
    if (rank != PMIX_RANK_WILDCARD)
        return (struct unit){UNIT_RANK, .rank = rank};
    if (value != NULL && (strcmp(key, PMIX_NODE_MAP) == 0 || strcmp(key, PMIX_PROC_MAP) == 0))
        return (struct unit){.kind = UNIT_ANY};
    return (struct unit){.kind = kind & KIND_REALM};
}

bool find_number(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                 uint32_t *number)
{
    struct ds_bytes bytes;
    return ds_lookup(segment, table, row, key, &bytes) == DS_FOUND && decode_number(bytes, number);
}

uint32_t session_id(struct ds_segment segment)
{
    uint32_t id;
    return find_number(segment, TABLE_INDEX, INDEX_JOB, PMIX_SESSION_ID, &id) ? id : NO_ID;
}

uint32_t node_revision(struct ds_segment segment)
{
    uint32_t count;
    return find_number(segment, TABLE_INDEX, INDEX_JOB, INDEX_NODE_REVISION, &count) ? count : 0;
}

uint32_t node_count(struct ds_segment segment)
{
    uint32_t limit = ds_row_limit(segment, TABLE_INDEX);
    return limit > INDEX_FIRST_NODE ? limit - INDEX_FIRST_NODE : 0;
}

struct id_name id_name(uint32_t id)
{
    struct id_name name;
    snprintf(name.text, sizeof(name.text), "#%u", id);
    return name;
}

uint32_t app_in_row(struct ds_segment segment, uint32_t row)
{
    uint32_t number = row;
    return row < APPS_IN_OWN_ROW ||
                   find_number(segment, TABLE_INDEX, INDEX_APP_NUMBERS, id_name(row).text, &number)
               ? number
               : NO_ID;
}

bool find_node(struct ds_segment segment, const char *hostname, uint32_t id, uint32_t *row)
{
    if (hostname != NULL)
        return *hostname != '#' &&
               find_number(segment, TABLE_INDEX, INDEX_NODE_ROWS, hostname, row);
    /* Most nodes lie in the row of their id, and need no entry for it. */
    bool in_own_row = id < DS_MAX_ROWS &&
                      find_number(segment, TABLE_INDEX, INDEX_FIRST_NODE + id, PMIX_NODEID, row) &&
                      *row == id;
    return in_own_row || find_number(segment, TABLE_INDEX, INDEX_NODE_ROWS, id_name(id).text, row);
}

bool find_named_node(struct ds_segment segment, const pmix_info_t infos[], size_t count,
                     const char *unnamed, uint32_t *row)
{
    for (size_t i = 0; i < count; i++) {
        const pmix_value_t *name = &infos[i].value;
        uint32_t id;
        if (HAS_KEY(&infos[i], PMIX_HOSTNAME))
            return name->type == PMIX_STRING && find_node(segment, name->data.string, NO_ID, row);
        if (HAS_KEY(&infos[i], PMIX_NODEID))
            return number_in(name, &id) && find_node(segment, NULL, id, row);
    }
    return find_node(segment, unnamed, NO_ID, row);
}

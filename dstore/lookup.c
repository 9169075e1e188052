#include "dstore/lookup.h"

enum ds_result ds_lookup(struct ds_segment segment, unsigned table, uint32_t row, const char *key,
                         struct ds_bytes *bytes)
{
    struct ds_key_id id;
    enum ds_result result = ds_find_key(segment, ds_name_of(key), &id);
    return result == DS_FOUND ? ds_find_value(segment, table, row, id, bytes) : result;
}

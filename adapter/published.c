#include "adapter/published.h"

#include <sys/param.h>

#include "adapter/codec.h"
#include "adapter/qualified.h"

static enum ds_result find_by_id(struct ds_segment segment, enum table table, uint32_t row,
                                 struct ds_key_id key, struct ds_bytes *bytes, uint32_t *scratch)
{
    return table == TABLE_RANK ? find_rank_data(segment, row, key, bytes, scratch)
                               : ds_find_value(segment, table, row, key, bytes);
}

bool find_in_table(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                   struct ds_bytes *bytes, uint32_t *scratch)
{
    struct ds_key_id id;
    return ds_find_key(segment, ds_name_of(key), &id) == DS_FOUND &&
           find_by_id(segment, table, row, id, bytes, scratch) == DS_FOUND;
}

bool is_in_table(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                 const pmix_value_t *value)
{
    struct ds_bytes bytes;
    uint32_t scratch;
    return find_in_table(segment, table, row, key, &bytes, &scratch) && encodes_as(value, bytes);
}

bool find_next_row(struct ds_segment segment, enum table table, const char *key, uint32_t *row)
{
    struct ds_key_id id;
    struct ds_bytes bytes;
    unsigned tables = 1U << table | (table == TABLE_RANK ? 1U << TABLE_INDEX : 0);
    if (ds_find_key(segment, ds_name_of(key), &id) != DS_FOUND || !(id.tables & tables))
        return false;
    uint32_t rows = row_limit(segment, table), scratch;
    for (; *row < rows; ++*row)
        if (find_by_id(segment, table, *row, id, &bytes, &scratch) == DS_FOUND)
            return true;
    return false;
}

uint32_t row_limit(struct ds_segment segment, enum table table)
{
    uint32_t in_columns = 0;
    if (table == TABLE_RANK)
        find_number(segment, TABLE_INDEX, INDEX_JOB, INDEX_RANK_COUNT, &in_columns);
    return MAX(MIN(in_columns, DS_MAX_ROWS), ds_row_limit(segment, table));
}

struct walk {
    struct ds_segment segment;
    uint32_t row;
    ds_visit_fn visit;
    void *context;
};

static bool visit_column(const struct ds_entry *column, void *context)
{
    const struct walk *walk = context;
    uint32_t scratch;
    struct ds_bytes replacement;
    struct ds_entry entry = {TABLE_RANK, walk->row, column->key, column->kind,
                             column_value(column->value, walk->row, &scratch)};
    return entry.value.data == NULL ||
           ds_lookup(walk->segment, TABLE_RANK, walk->row, entry.key.text, &replacement) ==
               DS_FOUND ||
           walk->visit(&entry, walk->context);
}

static bool visit_entry(const struct ds_entry *stored, void *context)
{
    const struct walk *walk = context;
    if (!key_is_qualified_entry(stored->key.text))
        return stored->value.tag == TAG_DELETED || walk->visit(stored, walk->context);
    uint32_t count;
    if (!key_is_qualified_value(stored->key.text) || !decode_number(stored->value, &count))
        return true;
    struct ds_entry entry = *stored;
    for (uint32_t i = 0; i < count; i++)
        if (ds_lookup(walk->segment, entry.table, entry.row, qualified_slot(i).text,
                      &entry.value) != DS_FOUND)
            break; /* they are just being removed */
        else if (!walk->visit(&entry, walk->context))
            return false;
    return true;
}

bool walk_row(struct ds_segment segment, enum table table, uint32_t row, ds_visit_fn visit,
              void *context)
{
    struct walk walk = {segment, row, visit, context};
    return (table != TABLE_RANK ||
            ds_walk_row(segment, TABLE_INDEX, INDEX_COLUMNS, visit_column, &walk)) &&
           ds_walk_row(segment, table, row, visit_entry, &walk);
}

bool walk_table(struct ds_segment segment, enum table table, ds_visit_fn visit, void *context)
{
    /* Row 0 is walked in any case: that reports a corrupt directory. */
    uint32_t row = 0, rows = row_limit(segment, table);
    do {
        if (!walk_row(segment, table, row, visit, context))
            return false;
    } while (++row < rows);
    return true;
}

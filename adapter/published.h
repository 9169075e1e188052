/* Finds and lists the values in a segment, whether they lie in rows, in columns or among the
 * qualified values. */
#ifndef ADAPTER_PUBLISHED_H
#define ADAPTER_PUBLISHED_H

#include "adapter/column.h"
#include "adapter/schema.h"
#include "dstore/walk.h"

/* In TABLE_RANK, this tag hides a column's value. */
#define TAG_DELETED UINT32_MAX

/* In the functions that take `scratch`, the bytes may come to lie there. */

DS_INLINE enum ds_result find_rank_data(struct ds_segment segment, pmix_rank_t rank,
                                        struct ds_key_id key, struct ds_bytes *bytes,
                                        uint32_t *scratch)
{
    enum ds_result result = ds_find_value(segment, TABLE_RANK, rank, key, bytes);
    if (result != DS_ABSENT)
        return result == DS_FOUND && bytes->tag == TAG_DELETED ? DS_ABSENT : result;
    result = ds_find_value(segment, TABLE_INDEX, INDEX_COLUMNS, key, bytes);
    if (result != DS_FOUND)
        return result;
    *bytes = column_value(*bytes, rank, scratch);
    return bytes->data != NULL ? DS_FOUND : DS_ABSENT;
}

/* What a rank has put goes before its job data. The wildcard rank has the job's own values. */
DS_INLINE enum ds_result find_published(struct ds_segment segment, pmix_rank_t rank,
                                        struct ds_key_id key, struct ds_bytes *bytes,
                                        uint32_t *scratch)
{
    if (rank == PMIX_RANK_WILDCARD)
        return ds_find_value(segment, TABLE_JOB, 0, key, bytes);
    enum ds_result result = ds_find_value(segment, TABLE_REMOTE, rank, key, bytes);
    if (result != DS_ABSENT)
        return result;
    /* Since the key was looked up, its value may have moved here with its rank. */
    if (key.tables & 1U << TABLE_REMOTE)
        key.tables |= 1U << TABLE_LOCAL;
    result = ds_find_value(segment, TABLE_LOCAL, rank, key, bytes);
    return result == DS_ABSENT ? find_rank_data(segment, rank, key, bytes, scratch) : result;
}

bool find_in_table(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                   struct ds_bytes *bytes, uint32_t *scratch);

/* Whether that row has the key with just this value. */
bool is_in_table(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                 const pmix_value_t *value);

/* Looks from *row on. Returns false if no such row has the key. */
bool find_next_row(struct ds_segment segment, enum table table, const char *key, uint32_t *row);

static inline bool find_first_row(struct ds_segment segment, enum table table, const char *key,
                                  uint32_t *row)
{
    *row = 0;
    return find_next_row(segment, table, key, row);
}

/* As ds_row_limit, ds_walk_row and ds_walk_table. Qualified values come in the order of their puts,
 * each under the key PMIX_QUALIFIED_VALUE. */
uint32_t row_limit(struct ds_segment segment, enum table table);
bool walk_row(struct ds_segment segment, enum table table, uint32_t row, ds_visit_fn visit,
              void *context);
bool walk_table(struct ds_segment segment, enum table table, ds_visit_fn visit, void *context);

#endif

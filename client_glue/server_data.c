#include "client_glue/server_data.h"

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/published.h"
#include "adapter/qualified.h"

static void note_difference(struct comparison *comparison, const char *key)
{
    comparison->differs = true;
    comparison->failed |= !note_key(&comparison->job->ownership, key);
}

/* hash starts an array with the name of whom it describes. */
static bool find_row(struct ds_segment segment, const char *key, const pmix_info_t *name,
                     enum table *table, uint32_t *row)
{
    *row = name->value.data.uint32;
    if (strcmp(key, PMIX_NODE_INFO_ARRAY) == 0) {
        *table = TABLE_NODE;
        return find_named_node(segment, name, 1, NULL, row);
    }
    if (strcmp(key, PMIX_SESSION_INFO_ARRAY) == 0) {
        *table = TABLE_SESSION;
        *row = 0;
        return true;
    }
    *table = strcmp(key, PMIX_PROC_DATA) == 0 ? TABLE_RANK : TABLE_APP;
    return *table == TABLE_RANK
               ? name->value.type == PMIX_PROC_RANK
               : name->value.type == PMIX_UINT32 && strcmp(key, PMIX_APP_INFO_ARRAY) == 0 &&
                     find_app(segment, name->value.data.uint32, row);
}

static void compare_array(struct comparison *comparison, const char *key, const pmix_info_t *infos,
                          size_t count)
{
    enum table table;
    uint32_t row;
    bool has_row = count > 0 && find_row(comparison->segment, key, infos, &table, &row);
    comparison->differs |= !has_row;
    for (size_t i = has_row; i < count; i++) {
        bool is_identity = has_row && table == TABLE_NODE && key_kind(infos[i].key) & KIND_IDENTITY;
        if (!is_identity && !(has_row && is_in_table(comparison->segment, table, row, infos[i].key,
                                                     &infos[i].value)))
            note_difference(comparison, infos[i].key);
    }
}

static bool is_published(struct ds_segment segment, pmix_rank_t rank, const char *key,
                         const pmix_value_t *value)
{
    struct ds_bytes published;
    struct ds_key_id id;
    uint32_t scratch;
    size_t count;
    const pmix_info_t *array = infos_in(value, &count);
    if (key_is_qualified_value(key) && count > 1) {
        struct qualified_id qualified = qualified_id_of_array(array, count);
        return find_qualified(segment, rank, &qualified, &published) == QUALIFIED_FOUND &&
               encodes_as(value, published);
    }
    return ds_find_key(segment, ds_name_of(key), &id) == DS_FOUND &&
           find_published(segment, rank, id, &published, &scratch) == DS_FOUND &&
           encodes_as(value, published);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void compare_pair(struct comparison *comparison, pmix_rank_t rank, const char *key,
                  const pmix_value_t *value)
{
    if (comparison->job->ownership.all_keys_noted) {
        comparison->differs = true;
        return;
    }
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    if (strcmp(key, PMIX_JOB_INFO_ARRAY) == 0) {
        comparison->differs = true; /* only hash knows whether it takes one here */
        for (size_t i = 0; i < count; i++)
            compare_pair(comparison, PMIX_RANK_WILDCARD, infos[i].key, &infos[i].value);
        return;
    }
    if (key_kind(key) & KIND_CONTAINER && !key_is_qualified_value(key))
        compare_array(comparison, key, infos, count);
    else if (!is_published(comparison->segment, rank, key, value))
        note_difference(comparison, key);
    /* hash merges a node's values into what it has. Any other value just replaces the former. */
    if (comparison->differs && unit_of_value(rank, key, value).kind == UNIT_NODE &&
        !gate_before_store(&comparison->job->gate, comparison->segment, rank, key, value))
        comparison->failed = true;
}

static bool unpack(pmix_buffer_t *buffer, void *item, pmix_data_type_t type)
{
    return unpack_from(pmix_client_globals.myserver, buffer, item, type) == PMIX_SUCCESS;
}

static pmix_buffer_t buffer_from_server(pmix_byte_object_t bytes)
{
    pmix_buffer_t buffer = borrowed_buffer(bytes.bytes, bytes.size);
    buffer.type = pmix_client_globals.myserver->nptr->compat.type;
    return buffer;
}

/* Among a job's own pairs, each rank's data lies in a blob that starts with the rank. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void compare_pairs(struct comparison *comparison, pmix_rank_t rank, pmix_buffer_t buffer)
{
    SCOPED_KVALS(pairs);
    comparison->failed |=
        unpack_kvals(pmix_client_globals.myserver, &buffer, &pairs) != PMIX_SUCCESS;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t) {
        if (rank != PMIX_RANK_WILDCARD || !PMIX_CHECK_KEY(pair, PMIX_PROC_BLOB) ||
            pair->value->type != PMIX_BYTE_OBJECT) {
            compare_pair(comparison, rank, pair->key, pair->value);
            continue;
        }
        pmix_buffer_t blob = buffer_from_server(pair->value->data.bo);
        pmix_rank_t owner;
        if (unpack(&blob, &owner, PMIX_PROC_RANK) && PMIX_RANK_IS_VALID(owner))
            compare_pairs(comparison, owner, blob);
        else
            comparison->failed = true;
    }
}

void compare_job_info(struct comparison *comparison, const pmix_buffer_t *data)
{
    compare_pairs(comparison, PMIX_RANK_WILDCARD, *data);
}

/* A reply has parts, each with a process and its pairs. */
void compare_reply(struct comparison *comparison, const pmix_buffer_t *reply)
{
    const pmix_proc_t *self = &comparison->job->self;
    for (pmix_buffer_t rest = *reply; rest.unpack_ptr < rest.pack_ptr && !comparison->failed;) {
        pmix_byte_object_t bytes = {0};
        pmix_proc_t proc;
        bool whole = unpack(&rest, &bytes, PMIX_BYTE_OBJECT);
        pmix_buffer_t part = buffer_from_server(bytes);
        if (!whole || !unpack(&part, &proc, PMIX_PROC)) {
            comparison->failed = true;
        } else if (strcmp(proc.nspace, self->nspace) != 0) {
            comparison->differs = true;
        } else if (proc.rank == PMIX_RANK_UNDEF) {
            /* hash files these under this rank, and libpmix then fetches for any. */
            compare_pairs(comparison, self->rank, part);
            comparison->differs = true;
        } else {
            compare_pairs(comparison, proc.rank, part);
            comparison->rank = proc.rank;
        }
        if (whole)
            free(bytes.bytes);
    }
}

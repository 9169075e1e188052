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

/* A rank before 4.1 cannot read the reply to a direct modex, which its server packs in a newer
 * format. hash would stop where we do, unless we stop for lack of memory. */
static bool could_unpack(struct comparison *comparison, pmix_status_t status)
{
    comparison->failed |= status == PMIX_ERR_NOMEM || status == PMIX_ERR_OUT_OF_RESOURCE;
    return status == PMIX_SUCCESS;
}

static bool unpack(struct comparison *comparison, pmix_buffer_t *buffer, void *item,
                   pmix_data_type_t type)
{
    return could_unpack(comparison, unpack_from(server_peer(), buffer, item, type));
}

static void open_bytes(pmix_buffer_t *buffer, pmix_byte_object_t bytes)
{
    borrow_buffer(buffer, *buffer_type_of(server_peer()), bytes.bytes, bytes.size);
}

static void open_rest(pmix_buffer_t *rest, const pmix_buffer_t *buffer)
{
    const struct contents *contents = contents_of(buffer);
    borrow_buffer(rest, contents->type, contents->unpack_ptr,
                  contents->pack_ptr - contents->unpack_ptr);
}

static void read_pairs(struct comparison *comparison, const pmix_buffer_t *buffer,
                       pmix_list_t *pairs)
{
    pmix_buffer_t rest;
    open_rest(&rest, buffer);
    could_unpack(comparison, unpack_kvals(server_peer(), &rest, pairs));
}

/* Among a job's own pairs, each rank's data lies in a blob that starts with the rank. */
static bool is_blob(const struct pair *pair)
{
    return strcmp(pair->key, PMIX_PROC_BLOB) == 0 && pair->value->type == PMIX_BYTE_OBJECT;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void compare_pairs(struct comparison *comparison, pmix_rank_t rank,
                          const pmix_buffer_t *buffer)
{
    SCOPED_KVALS(pairs);
    read_pairs(comparison, buffer, &pairs);
    FOR_EACH_PAIR(pair, &pairs) {
        if (rank != PMIX_RANK_WILDCARD || !is_blob(pair)) {
            compare_pair(comparison, rank, pair->key, pair->value);
            continue;
        }
        pmix_buffer_t blob;
        pmix_rank_t owner;
        open_bytes(&blob, pair->value->data.bo);
        if (unpack(comparison, &blob, &owner, PMIX_PROC_RANK) && rank_is_valid(owner))
            compare_pairs(comparison, owner, &blob);
        else
            comparison->failed = true;
    }
}

void compare_job_info(struct comparison *comparison, const pmix_buffer_t *data)
{
    compare_pairs(comparison, PMIX_RANK_WILDCARD, data);
}

void leave_realm_values_to_hash(struct comparison *comparison, const pmix_buffer_t *data)
{
    SCOPED_KVALS(pairs);
    read_pairs(comparison, data, &pairs);
    FOR_EACH_PAIR(pair, &pairs)
        if (!is_blob(pair) && !(key_kind(pair->key) & KIND_CONTAINER) &&
            !is_published(comparison->segment, PMIX_RANK_WILDCARD, pair->key, pair->value))
            comparison->failed |= !take_from_segment(
                &comparison->job->ownership, PMIX_RANK_WILDCARD, pair->key, NULL, PMIX_INTERNAL);
}

static bool compare_part(struct comparison *comparison, pmix_byte_object_t bytes)
{
    const pmix_proc_t *self = &comparison->job->self;
    pmix_buffer_t part;
    pmix_proc_t proc;
    open_bytes(&part, bytes);
    if (!unpack(comparison, &part, &proc, PMIX_PROC))
        return false;
    if (strcmp(proc.nspace, self->nspace) != 0) {
        comparison->differs = true;
    } else if (proc.rank == PMIX_RANK_UNDEF) {
        /* hash files these under this rank, and libpmix then fetches for any. */
        compare_pairs(comparison, self->rank, &part);
        comparison->differs = true;
    } else {
        compare_pairs(comparison, proc.rank, &part);
        comparison->rank = proc.rank;
    }
    return !comparison->failed;
}

/* A reply has parts, each with a process and its pairs. */
void compare_reply(struct comparison *comparison, const pmix_buffer_t *reply)
{
    pmix_buffer_t rest;
    open_rest(&rest, reply);
    for (bool goes_on = true; goes_on && has_unread_bytes(&rest);) {
        pmix_byte_object_t bytes;
        if (!unpack(comparison, &rest, &bytes, PMIX_BYTE_OBJECT))
            return;
        goes_on = compare_part(comparison, bytes);
        free(bytes.bytes);
    }
}

#include "client_glue/replies.h"

#include "adapter/hash.h"
#include "adapter/kval.h"
#include "client_glue/answer.h"

static bool is_same(struct ds_bytes published, const pmix_value_t *value)
{
    struct encoded sent;
    if (encode_value(value, &sent) != PMIX_SUCCESS)
        return false;
    bool same =
        sent.bytes.tag == published.tag && sent.bytes.size == published.size &&
        (published.size == 0 || memcmp(sent.bytes.data, published.data, published.size) == 0);
    release_encoded(&sent);
    return same;
}

static bool is_published(struct ds_segment segment, pmix_rank_t rank, const pmix_kval_t *pair)
{
    struct ds_key_id key;
    struct ds_bytes published;
    return ds_find_key(segment, ds_name_of(pair->key), &key) == DS_FOUND &&
           find_published(segment, rank, key, &published) == DS_FOUND &&
           is_same(published, pair->value);
}

/* hash starts an array with the name of whom it describes. */
static bool find_row(struct ds_segment segment, const char *key, const pmix_value_t *name,
                     enum table *table, uint32_t *row)
{
    bool is_text = name->type == PMIX_STRING;
    *row = name->data.uint32;
    if (strcmp(key, PMIX_NODE_INFO_ARRAY) == 0) {
        *table = TABLE_NODE;
        return find_node(segment, is_text ? name->data.string : NULL, *row, row);
    }
    if (strcmp(key, PMIX_SESSION_INFO_ARRAY) == 0) {
        *table = TABLE_SESSION;
        *row = 0;
        return true;
    }
    *table = strcmp(key, PMIX_PROC_DATA) == 0 ? TABLE_RANK : TABLE_APP;
    return *table == TABLE_RANK
               ? name->type == PMIX_PROC_RANK
               : name->type == PMIX_UINT32 && strcmp(key, PMIX_APP_INFO_ARRAY) == 0;
}

bool array_is_published(struct ds_segment segment, const pmix_kval_t *pair)
{
    size_t count = 0;
    const pmix_info_t *infos = key_kind(pair->key) & KIND_CONTAINER && pair->value != NULL
                                   ? infos_in(pair->value, &count)
                                   : NULL;
    enum table table;
    uint32_t row;
    if (count == 0 || !find_row(segment, pair->key, &infos->value, &table, &row))
        return false;
    for (const pmix_info_t *info = infos + 1; info < infos + count; info++) {
        struct ds_bytes published;
        bool names_node = table == TABLE_NODE && key_kind(info->key) & KIND_IDENTITY;
        if (!names_node && (ds_lookup(segment, table, row, info->key, &published) != DS_FOUND ||
                            !is_same(published, &info->value)))
            return false;
    }
    return true;
}

static void note_copy(pmix_rank_t rank, const char *key)
{
    uint8_t kind = key_kind(key);
    if (key_is_qualified_value(key))
        return; /* only a get with qualifiers finds it, and that goes to hash anyway */
    if ((kind & KIND_REALM) != REALM_JOB)
        attachment.realm_misses_in_doubt = true;
    if (kind & KIND_CONTAINER || (private_find(rank, ds_name_of(key)) == NULL &&
                                  !private_set(rank, key, PRIVATE_FALLBACK, NULL)))
        attachment.misses_in_doubt = true;
}

static bool pairs_are_published(struct ds_segment segment, pmix_rank_t rank, pmix_list_t *pairs)
{
    /* hash files the answer for an undefined rank under this one. */
    if (rank == PMIX_RANK_UNDEF)
        rank = attachment.self.rank;
    bool all = true;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        if (!is_published(segment, rank, pair)) {
            note_copy(rank, pair->key);
            all = false;
        }
    }
    return all;
}

/* A part is a process and its pairs. */
static bool part_is_published(struct ds_segment segment, pmix_byte_object_t part)
{
    pmix_peer_t *server = pmix_client_globals.myserver;
    pmix_buffer_t buffer;
    pmix_list_t pairs;
    pmix_proc_t proc;
    PMIX_CONSTRUCT(&buffer, pmix_buffer_t);
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    PMIX_LOAD_BUFFER(server, &buffer, part.bytes, part.size);

    bool published = false, named = unpack_from(server, &buffer, &proc, PMIX_PROC) == PMIX_SUCCESS;
    bool own = named && is_own_nspace(proc.nspace);
    if (own && unpack_kvals(server, &buffer, &pairs) == PMIX_SUCCESS)
        published = pairs_are_published(segment, proc.rank, &pairs);
    else if (own || !named)
        attachment.misses_in_doubt = true;
    PMIX_LIST_DESTRUCT(&pairs);
    PMIX_DESTRUCT(&buffer);
    return published;
}

bool reply_is_published(struct ds_segment segment, const pmix_buffer_t *reply)
{
    pmix_buffer_t rest = *reply;
    bool all = true;
    while (rest.unpack_ptr < rest.pack_ptr) {
        pmix_byte_object_t part;
        if (unpack_from(pmix_client_globals.myserver, &rest, &part, PMIX_BYTE_OBJECT) !=
            PMIX_SUCCESS) {
            attachment.misses_in_doubt = true;
            return false;
        }
        all &= part_is_published(segment, part);
    }
    return all;
}

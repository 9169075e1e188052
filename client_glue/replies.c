#include "client_glue/replies.h"

#include "adapter/hash.h"
#include "adapter/kval.h"
#include "client_glue/answer.h"

static bool is_published(struct ds_segment segment, pmix_rank_t rank, const pmix_kval_t *pair)
{
    struct ds_key_id key;
    struct ds_bytes published;
    struct encoded sent;
    if (ds_find_key(segment, ds_name_of(pair->key), &key) != DS_FOUND ||
        find_published(segment, rank, key, &published) != DS_FOUND ||
        encode_value(pair->value, &sent) != PMIX_SUCCESS)
        return false;
    bool same =
        sent.bytes.tag == published.tag && sent.bytes.size == published.size &&
        (published.size == 0 || memcmp(sent.bytes.data, published.data, published.size) == 0);
    release_encoded(&sent);
    return same;
}

static void note_copy(pmix_rank_t rank, const char *key)
{
    uint8_t kind = key_kind(key);
    if (strcmp(key, PMIX_QUALIFIED_VALUE) == 0)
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
    if (named && !is_own_nspace(proc.nspace))
        hash_take_name();
    else if (named && unpack_kvals(server, &buffer, &pairs) == PMIX_SUCCESS)
        published = pairs_are_published(segment, proc.rank, &pairs);
    else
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

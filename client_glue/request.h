/* A get or a fetch, in the forms that we answer ourselves. */
#ifndef CLIENT_GLUE_REQUEST_H
#define CLIENT_GLUE_REQUEST_H

#include "adapter/schema.h"
#include "client_glue/attachment.h"

struct request {
    struct attachment *job;
    struct ds_segment segment;
    uint32_t *scratch; /* as find_published takes it */
    pmix_rank_t rank;
    struct ds_name name;
    struct ds_key_id key;
    bool optional;
    bool is_static; /* the caller may have provided the pmix_value_t */
    pmix_scope_t scope;
    bool qualified;       /* it asks for one of the key's qualified values */
    enum realm realm;     /* as a directive names it; REALM_JOB if none does */
    enum realm selected;  /* the realm of which one member is named, or REALM_JOB */
    const char *hostname; /* the member: a node's name, or */
    uint32_t id;          /* a node's, app's or session's number */
};

/* Gives false for a directive that only libpmix understands. */
bool read_directive(struct request *request, const pmix_info_t *info);

DS_INLINE bool says_optional(const pmix_info_t *info)
{
    return HAS_KEY(info, PMIX_OPTIONAL) && is_set(info) && !(info->flags & PMIX_INFO_QUALIFIER);
}

/* It leaves the key and the directives unset, since zeroing a whole request would cost every get.
 */
DS_INLINE void start_request(struct request *request, struct attachment *job,
                             struct ds_segment segment, uint32_t *scratch, pmix_rank_t rank)
{
    request->job = job;
    request->segment = segment;
    request->scratch = scratch;
    request->rank = rank;
}

DS_INLINE void clear_directives(struct request *request)
{
    request->optional = request->qualified = request->is_static = false;
    request->scope = PMIX_SCOPE_UNDEF;
    request->realm = request->selected = REALM_JOB;
    request->hostname = NULL;
    request->id = NO_ID;
}

DS_INLINE bool read_directives(struct request *request, const pmix_info_t info[], size_t count)
{
    clear_directives(request);
    for (size_t i = 0; i < count; i++) {
        if (says_optional(&info[i]))
            request->optional = true;
        else if (!read_directive(request, &info[i]))
            return false;
    }
    return true;
}

DS_INLINE bool is_valid_key(struct ds_name name)
{
    return name.length != 0 && name.length <= PMIX_MAX_KEYLEN;
}

DS_INLINE bool read_key(struct request *request, const char *key)
{
    request->name = ds_name_of(key);
    return is_valid_key(request->name) &&
           resolve_key(request->segment, request->name, &request->key);
}

/* Under hash, a get of a put that is not optional brings all of that rank's puts into the cache. */
DS_INLINE void note_read(const struct request *request)
{
    if (!request->optional &&
        (request->key.tables & (1U << TABLE_REMOTE | 1U << TABLE_LOCAL) || request->qualified))
        mark_rank_read(request->job, request->rank);
}

/* As read_key, for a key that is not reserved. It also starts to load what the rank has put. */
DS_INLINE bool read_user_key(struct request *request, const char *key)
{
    ds_ref row = ds_peek_row(request->segment, TABLE_REMOTE, request->rank);
    if (DS_UNLIKELY(row == 0))
        row = ds_peek_row(request->segment, TABLE_LOCAL, request->rank);
    ds_prefetch_row(request->segment, row);
    request->name = ds_name_of(key);
    request->key = (struct ds_key_id){0};
    return is_valid_key(request->name) &&
           ds_find_key(request->segment, request->name, &request->key) != DS_CORRUPT;
}

#endif

/* A get or a fetch for this rank's own namespace, in the forms that we answer ourselves. */
#ifndef CLIENT_GLUE_QUESTION_H
#define CLIENT_GLUE_QUESTION_H

#include "adapter/schema.h"
#include "dstore/route.h"

#define NO_ID UINT32_MAX

struct question {
    pmix_rank_t rank;
    struct ds_name name;
    struct ds_key_id key;
    bool optional;
    enum realm realm;     /* as a qualifier names it; REALM_JOB if none does */
    enum realm selected;  /* the realm of which one member is named, or REALM_JOB */
    const char *hostname; /* the member: a node's name, or */
    uint32_t id;          /* a node's, app's or session's number */
};

/* Gives false for a qualifier that only libpmix understands. */
bool read_qualifier(struct question *question, const pmix_info_t *info);

/* A flag without a value is set. */
DS_INLINE bool is_set(const pmix_info_t *info)
{
    return info->value.type == PMIX_UNDEF ||
           (info->value.type == PMIX_BOOL && info->value.data.flag);
}

/* The array is always longer than the key. */
#define HAS_KEY(info, literal) (memcmp((info)->key, literal, sizeof(literal)) == 0)

DS_INLINE bool says_optional(const pmix_info_t *info)
{
    return HAS_KEY(info, PMIX_OPTIONAL) && is_set(info) && !(info->flags & PMIX_INFO_QUALIFIER);
}

DS_INLINE bool read_qualifiers(struct question *question, const pmix_info_t info[], size_t count)
{
    question->optional = false;
    question->realm = question->selected = REALM_JOB;
    question->hostname = NULL;
    question->id = NO_ID;
    for (size_t i = 0; i < count; i++) {
        if (says_optional(&info[i]))
            question->optional = true;
        else if (info[i].flags & PMIX_INFO_QUALIFIER || !read_qualifier(question, &info[i]))
            return false;
    }
    return true;
}

DS_INLINE bool is_valid_key(struct ds_name name)
{
    return name.length != 0 && name.length <= PMIX_MAX_KEYLEN;
}

DS_INLINE bool read_key(struct question *question, struct ds_segment segment, const char *key)
{
    question->name = ds_name_of(key);
    return is_valid_key(question->name) && resolve_key(segment, question->name, &question->key);
}

/* As read_key, for a key that is not reserved. It also starts to load what the rank has put. */
DS_INLINE bool read_user_key(struct question *question, struct ds_segment segment, const char *key)
{
    struct ds_route route = ds_route_to(segment, TABLE_REMOTE, question->rank);
    if (DS_UNLIKELY(route.map == 0))
        route = ds_route_to(segment, TABLE_LOCAL, question->rank);
    question->name = ds_name_of(key);
    question->key = (struct ds_key_id){0};
    return is_valid_key(question->name) &&
           ds_find_key_on_route(segment, route, question->name, !question->optional,
                                &question->key) != DS_CORRUPT;
}

#endif

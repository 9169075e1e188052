/* What hash's fetch would answer if it held the whole segment and the private values. */
#ifndef CLIENT_GLUE_ANSWER_H
#define CLIENT_GLUE_ANSWER_H

#include "adapter/codec.h"
#include "client_glue/attachment.h"
#include "client_glue/private.h"
#include "client_glue/question.h"

enum verdict {
    VERDICT_FOUND,
    VERDICT_MISSING,
    VERDICT_NODE_LACKS, /* a miss with a status of its own */
    VERDICT_UNSURE,     /* only hash can tell */
};

DS_INLINE bool is_miss(enum verdict verdict)
{
    return verdict == VERDICT_MISSING || verdict == VERDICT_NODE_LACKS;
}

DS_INLINE pmix_status_t status_of_miss(enum verdict verdict)
{
    return verdict == VERDICT_NODE_LACKS ? STATUS_OF_NODE_MISS : PMIX_ERR_NOT_FOUND;
}

struct answer {
    const pmix_value_t *private; /* or NULL, and then: */
    struct ds_bytes published;
};

/* What a rank has put goes before its job data. */
DS_INLINE enum ds_result find_published(struct ds_segment segment, pmix_rank_t rank,
                                        struct ds_key_id key, struct ds_bytes *bytes)
{
    if (rank == PMIX_RANK_WILDCARD)
        return ds_find_value(segment, TABLE_JOB, 0, key, bytes);
    enum ds_result result = ds_find_value(segment, TABLE_REMOTE, rank, key, bytes);
    if (result == DS_ABSENT)
        result = ds_find_value(segment, TABLE_LOCAL, rank, key, bytes);
    return result == DS_ABSENT ? ds_find_value(segment, TABLE_RANK, rank, key, bytes) : result;
}

/* Looks in a rank's own data, or for the wildcard rank in the job's. */
DS_INLINE enum verdict answer_for_rank(struct ds_segment segment, const struct question *question,
                                       struct answer *answer)
{
    pmix_rank_t rank = question->rank;
    if (DS_UNLIKELY(!PMIX_RANK_IS_VALID(rank) && rank != PMIX_RANK_WILDCARD))
        return VERDICT_UNSURE;
    const struct private_entry *entry = private_find(rank, question->name);
    if (entry != NULL && entry->state != PRIVATE_FALLBACK) {
        answer->private = &entry->value;
        return entry->state == PRIVATE_VALUE ? VERDICT_FOUND : VERDICT_UNSURE;
    }
    answer->private = NULL;
    enum ds_result result = find_published(segment, rank, question->key, &answer->published);
    if (result == DS_FOUND)
        return VERDICT_FOUND;
    return result == DS_ABSENT && entry == NULL && !attachment.misses_in_doubt ? VERDICT_MISSING
                                                                               : VERDICT_UNSURE;
}

/* The realm that a fetch looks in. */
static inline enum realm realm_of(const struct question *question)
{
    return question->realm != REALM_JOB ? question->realm : question->key.kind & KIND_REALM;
}

enum verdict answer_fetch(struct ds_segment segment, const struct question *question,
                          struct answer *answer);

/* Gives false unless the answer for a rank is a published value. */
bool find_rank_value(struct ds_segment segment, pmix_rank_t rank, const char *key,
                     struct ds_bytes *bytes);

#endif

/* What hash's fetch would give if it held the whole segment and the rank's own values. */
#ifndef CLIENT_GLUE_LOOKUP_H
#define CLIENT_GLUE_LOOKUP_H

#include "adapter/codec.h"
#include "adapter/published.h"
#include "client_glue/request.h"

enum outcome {
    OUTCOME_FOUND,
    OUTCOME_NOT_FOUND,
    OUTCOME_NOT_ON_NODE, /* a miss with a status of its own */
    OUTCOME_ASK_HASH,    /* which a direct get does by calling libpmix */
};

DS_INLINE bool is_miss(enum outcome outcome)
{
    return outcome == OUTCOME_NOT_FOUND || outcome == OUTCOME_NOT_ON_NODE;
}

DS_INLINE pmix_status_t status_of_miss(enum outcome outcome)
{
    return outcome == OUTCOME_NOT_ON_NODE ? STATUS_OF_NODE_MISS : PMIX_ERR_NOT_FOUND;
}

struct result {
    const pmix_value_t *private; /* a value in the process's own memory, or NULL, and then: */
    struct ds_bytes published;
};

/* Looks in a rank's data, or for the wildcard rank in the job's. */
DS_INLINE enum outcome look_up_for_rank(const struct request *request, struct result *result)
{
    pmix_rank_t rank = request->rank;
    if (DS_UNLIKELY(!rank_is_valid(rank) && rank != PMIX_RANK_WILDCARD))
        return OUTCOME_ASK_HASH;
    const struct owner_entry *entry = other_owner(&request->job->ownership, rank, request->name);
    if (entry != NULL) {
        result->private = &entry->value;
        return entry->owner == OWNER_RANK ? OUTCOME_FOUND : OUTCOME_ASK_HASH;
    }
    result->private = NULL;
    enum ds_result found =
        find_published(request->segment, rank, request->key, &result->published, request->scratch);
    if (found == DS_FOUND)
        return OUTCOME_FOUND;
    return found == DS_ABSENT && !key_is_noted(&request->job->ownership, request->name)
               ? OUTCOME_NOT_FOUND
               : OUTCOME_ASK_HASH;
}

/* The realm that a fetch looks in. */
static inline enum realm realm_of(const struct request *request)
{
    return request->realm != REALM_JOB ? request->realm : request->key.kind & KIND_REALM;
}

/* For a request that is not qualified. */
enum outcome look_up_as_fetch(const struct request *request, struct result *result);

/* For one that is. It gives libpmix's array, which has the value and its qualifiers. A miss says
 * only that the segment has nothing for hash to choose from. */
enum outcome look_up_qualified(const struct request *request, const pmix_info_t info[],
                               size_t count, struct ds_bytes *array);

/* For a get of a plain key with a scope. Only a hit is certain. */
enum outcome look_up_in_scope(const struct request *request, struct result *result);

/* For a get of a plain key that names no rank, which finds the process's own value first. */
enum outcome look_up_for_any_rank(const struct request *request, struct result *result);

/* Finds another key for the request's rank. Returns false unless the segment owns and has it. */
bool find_for_same_rank(const struct request *request, const char *key, struct ds_bytes *bytes);

#endif

#include "client_glue/realm_get.h"

static bool is_key(const struct request *request, const char *key)
{
    return request->key.kind & KIND_IDENTITY && strcmp(request->name.text, key) == 0;
}

static bool find_rank_hostname(const struct request *request, const char **hostname)
{
    struct ds_bytes bytes;
    return find_for_same_rank(request, PMIX_HOSTNAME, &bytes) && decode_text(bytes, hostname);
}

static bool find_rank_number(const struct request *request, const char *key, uint32_t *number)
{
    struct ds_bytes bytes;
    return find_for_same_rank(request, key, &bytes) && decode_number(bytes, number);
}

static enum outcome make_up(struct result *result, pmix_value_t *place, pmix_value_t value)
{
    *place = value;
    result->private = place;
    return OUTCOME_FOUND;
}

static enum outcome make_up_id(struct result *result, pmix_value_t *place, uint32_t id)
{
    if (id == NO_ID)
        return OUTCOME_ASK_HASH;
    return make_up(result, place, (pmix_value_t){.type = PMIX_UINT32, .data.uint32 = id});
}

/* Without GET_RESOLVES_RANKS, the rank stays in the request unless it is on another node. */
static enum outcome look_up_by_rank(struct request *request, struct result *result)
{
    if (request->rank == PMIX_RANK_UNDEF)
        request->rank = PMIX_RANK_WILDCARD;
    if (realm_of(request) == REALM_NODE && rank_is_valid(request->rank) &&
        !is_key(request, PMIX_HOSTNAME)) {
        if (!find_rank_hostname(request, &request->hostname))
            return OUTCOME_ASK_HASH;
        if (strcmp(request->hostname, *globals.hostname) != 0) {
            request->rank = PMIX_RANK_UNDEF;
            request->selected = REALM_NODE;
        }
    }
    return look_up_as_fetch(request, result);
}

/* With GET_RESOLVES_RANKS, the rank gives way to its node, app or session, and PMIx_Get answers a
 * request for that member's name itself. */
static enum outcome look_up_by_member(struct request *request, struct result *result,
                                      pmix_value_t *made_up)
{
    const struct request of_rank = *request;
    bool own = !rank_is_valid(request->rank) || request->rank == request->job->self.rank;
    request->rank = PMIX_RANK_UNDEF;
    request->selected = realm_of(request);

    if (request->selected == REALM_SESSION) {
        request->id = own ? *globals.sessionid : NO_ID;
        if (is_key(request, PMIX_SESSION_ID))
            return make_up_id(result, made_up, request->id);
    } else if (request->selected == REALM_APP) {
        request->id = *globals.appnum;
        if (!own && !find_rank_number(&of_rank, PMIX_APPNUM, &request->id))
            return OUTCOME_ASK_HASH;
        if (is_key(request, PMIX_APPNUM))
            return make_up_id(result, made_up, request->id);
    } else if (is_key(request, PMIX_NODEID)) {
        uint32_t id = *globals.nodeid;
        if (!own && !find_rank_number(&of_rank, PMIX_NODEID, &id))
            return OUTCOME_ASK_HASH;
        return make_up_id(result, made_up, id);
    } else {
        request->hostname = *globals.hostname;
        if (!own && !find_rank_hostname(&of_rank, &request->hostname))
            return OUTCOME_ASK_HASH;
        if (is_key(request, PMIX_HOSTNAME))
            return make_up(result, made_up,
                           (pmix_value_t){PMIX_STRING, .data.string = (char *)request->hostname});
    }
    return look_up_as_fetch(request, result);
}

enum outcome look_up_as_get(struct request *request, struct result *result, pmix_value_t *made_up)
{
    enum realm realm = realm_of(request), implied = request->key.kind & KIND_REALM;
    bool valid = rank_is_valid(request->rank);
    if (request->key.kind & (KIND_CONTAINER | KIND_MADE_UP) ||
        (implied != REALM_JOB && implied != realm) ||
        !(valid || request->rank == PMIX_RANK_WILDCARD || request->rank == PMIX_RANK_UNDEF))
        return OUTCOME_ASK_HASH;

    if (request->selected != REALM_JOB) {
        bool plain = request->selected == realm && !(request->key.kind & KIND_IDENTITY) &&
                     (realm == REALM_SESSION ? request->id != NO_ID : !valid);
        return plain ? look_up_as_fetch(request, result) : OUTCOME_ASK_HASH;
    }
    if (realm == REALM_JOB)
        return look_up_for_rank(request, result);
    if (GET_RESOLVES_SOME_RANKS && valid)
        return OUTCOME_ASK_HASH;
    if (!HASH_FILES_KEYS_BY_REALM) /* then PMIx_Get fetches what it was asked for */
        return request->rank != PMIX_RANK_UNDEF ? look_up_as_fetch(request, result)
                                                : OUTCOME_ASK_HASH;
    return GET_RESOLVES_RANKS ? look_up_by_member(request, result, made_up)
                              : look_up_by_rank(request, result);
}

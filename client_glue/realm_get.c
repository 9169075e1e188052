#include "client_glue/realm_get.h"

static bool is_key(const struct question *question, const char *key)
{
    return question->key.kind & KIND_IDENTITY && strcmp(question->name.text, key) == 0;
}

static bool find_rank_hostname(struct ds_segment segment, pmix_rank_t rank, const char **hostname)
{
    struct ds_bytes bytes;
    return find_rank_value(segment, rank, PMIX_HOSTNAME, &bytes) && decode_text(bytes, hostname);
}

static bool find_rank_number(struct ds_segment segment, pmix_rank_t rank, const char *key,
                             uint32_t *number)
{
    struct ds_bytes bytes;
    return find_rank_value(segment, rank, key, &bytes) && decode_number(bytes, number);
}

static enum verdict make_up(struct answer *answer, pmix_value_t *place, pmix_value_t value)
{
    *place = value;
    answer->private = place;
    return VERDICT_FOUND;
}

static enum verdict make_up_id(struct answer *answer, pmix_value_t *place, uint32_t id)
{
    if (id == NO_ID)
        return VERDICT_UNSURE;
    return make_up(answer, place, (pmix_value_t){.type = PMIX_UINT32, .data.uint32 = id});
}

/* PMIx 4.2 leaves the rank in the question, unless it is on another node. */
static enum verdict answer_by_rank(struct ds_segment segment, struct question *question,
                                   struct answer *answer)
{
    if (question->rank == PMIX_RANK_UNDEF)
        question->rank = PMIX_RANK_WILDCARD;
    if (realm_of(question) == REALM_NODE && PMIX_RANK_IS_VALID(question->rank) &&
        !is_key(question, PMIX_HOSTNAME)) {
        if (!find_rank_hostname(segment, question->rank, &question->hostname))
            return VERDICT_UNSURE;
        if (strcmp(question->hostname, pmix_globals.hostname) != 0) {
            question->rank = PMIX_RANK_UNDEF;
            question->selected = REALM_NODE;
        }
    }
    return answer_fetch(segment, question, answer);
}

/* Later releases replace the rank by its node, app or session, whose name they answer themselves.
 */
static enum verdict answer_by_member(struct ds_segment segment, struct question *question,
                                     struct answer *answer, pmix_value_t *made_up)
{
    pmix_rank_t rank = question->rank;
    bool own = !PMIX_RANK_IS_VALID(rank) || rank == attachment.self.rank;
    question->rank = PMIX_RANK_UNDEF;
    question->selected = realm_of(question);

    if (question->selected == REALM_SESSION) {
        question->id = own ? pmix_globals.sessionid : NO_ID;
        if (is_key(question, PMIX_SESSION_ID))
            return make_up_id(answer, made_up, question->id);
    } else if (question->selected == REALM_APP) {
        question->id = pmix_globals.appnum;
        if (!own && !find_rank_number(segment, rank, PMIX_APPNUM, &question->id))
            return VERDICT_UNSURE;
        if (is_key(question, PMIX_APPNUM))
            return make_up_id(answer, made_up, question->id);
    } else if (is_key(question, PMIX_NODEID)) {
        uint32_t id = pmix_globals.nodeid;
        if (!own && !find_rank_number(segment, rank, PMIX_NODEID, &id))
            return VERDICT_UNSURE;
        return make_up_id(answer, made_up, id);
    } else {
        question->hostname = pmix_globals.hostname;
        if (!own && !find_rank_hostname(segment, rank, &question->hostname))
            return VERDICT_UNSURE;
        if (is_key(question, PMIX_HOSTNAME))
            return make_up(answer, made_up,
                           (pmix_value_t){PMIX_STRING, .data.string = (char *)question->hostname});
    }
    return answer_fetch(segment, question, answer);
}

enum verdict answer_realm_get(struct ds_segment segment, struct question *question,
                              struct answer *answer, pmix_value_t *made_up)
{
    enum realm realm = realm_of(question), implied = question->key.kind & KIND_REALM;
    bool valid = PMIX_RANK_IS_VALID(question->rank);
    if (question->key.kind & (KIND_CONTAINER | KIND_MADE_UP) ||
        (implied != REALM_JOB && implied != realm) ||
        !(valid || question->rank == PMIX_RANK_WILDCARD || question->rank == PMIX_RANK_UNDEF))
        return VERDICT_UNSURE;

    if (question->selected != REALM_JOB) {
        bool plain = question->selected == realm && !(question->key.kind & KIND_IDENTITY) &&
                     (realm == REALM_SESSION ? question->id != NO_ID : !valid);
        return plain ? answer_fetch(segment, question, answer) : VERDICT_UNSURE;
    }
    if (realm == REALM_JOB)
        return answer_for_rank(segment, question, answer);
    return GET_RESOLVES_RANKS ? answer_by_member(segment, question, answer, made_up)
                              : answer_by_rank(segment, question, answer);
}

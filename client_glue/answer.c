#include "client_glue/answer.h"

static bool find_session(struct ds_segment segment, uint32_t wanted)
{
    uint32_t id;
    return wanted == NO_ID ||
           (find_number(segment, TABLE_INDEX, INDEX_SESSION, PMIX_SESSION_ID, &id) && id == wanted);
}

static bool find_own_node(struct ds_segment segment, uint32_t *row)
{
    /* Relaxed: whoever finds it first, it is the same. */
    *row = atomic_load_explicit(&attachment.node_row, memory_order_relaxed);
    if (*row != NO_ID)
        return true;
    if (!find_node(segment, pmix_globals.hostname, NO_ID, row))
        return false;
    atomic_store_explicit(&attachment.node_row, *row, memory_order_relaxed);
    return true;
}

/* Gives the row of the selected member, or else of this rank's own. */
static bool find_member(struct ds_segment segment, const struct question *question,
                        enum realm realm, uint32_t *row)
{
    bool selected = question->selected == realm;
    if (!selected && question->selected != REALM_JOB)
        return false;
    if (realm == REALM_NODE)
        return !selected || question->hostname == pmix_globals.hostname
                   ? find_own_node(segment, row)
                   : find_node(segment, question->hostname, question->id, row);
    *row = realm == REALM_SESSION ? 0 : selected ? question->id : pmix_globals.appnum;
    return realm == REALM_APP || find_session(segment, question->id);
}

enum verdict answer_fetch(struct ds_segment segment, const struct question *question,
                          struct answer *answer)
{
    static const enum table tables[] = {
        [REALM_SESSION] = TABLE_SESSION, [REALM_APP] = TABLE_APP, [REALM_NODE] = TABLE_NODE};
    enum realm realm = realm_of(question);
    if (question->key.kind & KIND_CONTAINER)
        return VERDICT_UNSURE;
    if (realm == REALM_JOB || (realm != REALM_SESSION && PMIX_RANK_IS_VALID(question->rank)))
        return answer_for_rank(segment, question, answer);

    uint32_t row;
    if (!find_member(segment, question, realm, &row))
        return VERDICT_UNSURE;
    answer->private = NULL;
    enum ds_result result =
        ds_find_value(segment, tables[realm], row, question->key, &answer->published);
    if (result == DS_FOUND)
        return VERDICT_FOUND;
    /* After a miss hash may look among the job's values, where keys of a realm never are. */
    bool final = result == DS_ABSENT && (question->key.kind & KIND_REALM) != REALM_JOB &&
                 !attachment.misses_in_doubt && !attachment.realm_misses_in_doubt;
    if (!final)
        return VERDICT_UNSURE;
    return realm == REALM_NODE && question->rank != PMIX_RANK_WILDCARD ? VERDICT_NODE_LACKS
                                                                       : VERDICT_MISSING;
}

bool find_rank_value(struct ds_segment segment, pmix_rank_t rank, const char *key,
                     struct ds_bytes *bytes)
{
    struct question question = {.rank = rank};
    struct answer answer;
    if (!read_key(&question, segment, key) ||
        answer_for_rank(segment, &question, &answer) != VERDICT_FOUND || answer.private != NULL)
        return false;
    *bytes = answer.published;
    return true;
}

#include "client_glue/lookup.h"

#include "adapter/qualified.h"

static bool find_session(struct ds_segment segment, uint32_t wanted)
{
    return wanted == NO_ID || wanted == session_id(segment);
}

static bool find_own_node(const struct request *request, uint32_t *row)
{
    /* Relaxed: whoever finds it first, it is the same. */
    *row = atomic_load_explicit(&request->job->node_row, memory_order_relaxed);
    if (*row != NO_ID)
        return true;
    if (!find_node(request->segment, *globals.hostname, NO_ID, row))
        return false;
    atomic_store_explicit(&request->job->node_row, *row, memory_order_relaxed);
    return true;
}

/* Finds the row of the selected node, app or session, or else of this rank's own. */
static bool find_member(const struct request *request, enum realm realm, uint32_t *row)
{
    bool selected = request->selected == realm;
    if (!selected && request->selected != REALM_JOB)
        return false;
    if (realm == REALM_NODE)
        return !selected || request->hostname == *globals.hostname
                   ? find_own_node(request, row)
                   : find_node(request->segment, request->hostname, request->id, row);
    if (realm == REALM_APP)
        return find_app(request->segment, selected ? request->id : *globals.appnum, row);
    *row = 0;
    return find_session(request->segment, request->id);
}

enum outcome look_up_as_fetch(const struct request *request, struct result *result)
{
    static const enum table tables[] = {
        [REALM_SESSION] = TABLE_SESSION, [REALM_APP] = TABLE_APP, [REALM_NODE] = TABLE_NODE};
    enum realm realm = realm_of(request), implied = request->key.kind & KIND_REALM;
    if (request->key.kind & KIND_CONTAINER)
        return OUTCOME_ASK_HASH;
    if (realm == REALM_JOB)
        return look_up_for_rank(request, result);
    /* Such releases also differ in whether the key or the directive counts. */
    if (!HASH_FILES_KEYS_BY_REALM &&
        (realm == REALM_SESSION || (implied != REALM_JOB && implied != realm)))
        return OUTCOME_ASK_HASH;
    if (realm != REALM_SESSION && rank_is_valid(request->rank) && FETCH_OF_RANK_SKIPS_REALMS)
        return look_up_for_rank(request, result);

    uint32_t row;
    if (!find_member(request, realm, &row))
        return OUTCOME_ASK_HASH;
    result->private = NULL;
    enum ds_result found =
        ds_find_value(request->segment, tables[realm], row, request->key, &result->published);
    if (found == DS_FOUND)
        return OUTCOME_FOUND;
    /* After a miss hash may look among the job's values, where the keys of a realm never are if
     * it files them by realm. */
    if (found != DS_ABSENT || implied == REALM_JOB ||
        key_is_noted(&request->job->ownership, request->name) || !HASH_FILES_KEYS_BY_REALM)
        return OUTCOME_ASK_HASH;
    return realm == REALM_NODE && request->rank != PMIX_RANK_WILDCARD ? OUTCOME_NOT_ON_NODE
                                                                      : OUTCOME_NOT_FOUND;
}

enum outcome look_up_qualified(const struct request *request, const pmix_info_t info[],
                               size_t count, struct ds_bytes *array)
{
    if (!rank_is_valid(request->rank) ||
        (request->key.kind | request->realm | request->selected) != REALM_JOB)
        return OUTCOME_ASK_HASH;
    if (other_owner(&request->job->ownership, request->rank, ds_name_of(PMIX_QUALIFIED_VALUE)) !=
        NULL)
        return OUTCOME_NOT_FOUND;
    struct qualified_id id = qualified_id_of_request(request->name.text, info, count);
    enum qualified_match match = find_qualified(request->segment, request->rank, &id, array);
    return match == QUALIFIED_FOUND    ? OUTCOME_FOUND
           : match == QUALIFIED_ABSENT ? OUTCOME_NOT_FOUND
                                       : OUTCOME_ASK_HASH;
}

/* hash keeps what the process has put by scope, and all else as internal. For another scope it asks
 * the server, unless the get is optional, and then looks without regard to the scope. */
enum outcome look_up_in_scope(const struct request *request, struct result *result)
{
    pmix_scope_t scope = request->scope;
    const struct owner_entry *entry =
        other_owner(&request->job->ownership, request->rank, request->name);
    bool certain;
    if (scope == PMIX_GLOBAL && !GLOBAL_SCOPE_FINDS_ALL)
        return OUTCOME_ASK_HASH;
    if (scope == PMIX_INTERNAL || request->rank == PMIX_RANK_WILDCARD)
        certain = true;
    else if (scope == PMIX_GLOBAL) /* which lists a value once for each scope that has it */
        certain = entry == NULL && !request->optional && request->rank != request->job->self.rank;
    else if (scope != PMIX_LOCAL && scope != PMIX_REMOTE)
        certain = false;
    else if (entry != NULL)
        certain = entry->scope == scope || entry->scope == PMIX_GLOBAL;
    else
        certain = !request->optional &&
                  ds_find_value(request->segment, scope == PMIX_LOCAL ? TABLE_LOCAL : TABLE_REMOTE,
                                request->rank, request->key, &result->published) == DS_FOUND;
    return certain && look_up_for_rank(request, result) == OUTCOME_FOUND ? OUTCOME_FOUND
                                                                         : OUTCOME_ASK_HASH;
}

enum outcome look_up_for_any_rank(const struct request *request, struct result *result)
{
    const struct owner_entry *own =
        other_owner(&request->job->ownership, request->job->self.rank, request->name);
    bool may_be_job_data = request->key.tables & (1U << TABLE_RANK | 1U << TABLE_INDEX);
    if (own == NULL || own->owner != OWNER_RANK || may_be_job_data)
        return OUTCOME_ASK_HASH;
    result->private = &own->value;
    return OUTCOME_FOUND;
}

bool find_for_same_rank(const struct request *request, const char *key, struct ds_bytes *bytes)
{
    struct request other = *request;
    struct result result;
    if (!read_key(&other, key) || look_up_for_rank(&other, &result) != OUTCOME_FOUND ||
        result.private != NULL)
        return false;
    *bytes = result.published;
    return true;
}

#include "client_glue/fetch.h"

#include "adapter/kval.h"
#include "adapter/qualified.h"
#include "adapter/rank/workarounds.h"
#include "client_glue/lookup.h"

static bool return_entry(const struct ds_entry *entry, void *ownership)
{
    return return_to_segment(ownership, entry->row, entry->key.text);
}

/* A refresh returns to the segment what the other rank has put, also where libpmix sends nothing.
 */
static bool follow_refresh(struct attachment *job, struct ds_segment segment,
                           const struct fetch *fetch)
{
    pmix_rank_t rank = fetch->proc->rank;
    if (!rank_is_valid(rank) || rank == job->self.rank)
        return true;
    for (size_t i = 0; i < fetch->count; i++)
        if (HAS_KEY(&fetch->qualifiers[i], PMIX_GET_REFRESH_CACHE) && is_set(&fetch->qualifiers[i]))
            return ds_walk_row(segment, TABLE_REMOTE, rank, return_entry, &job->ownership) &&
                   ds_walk_row(segment, TABLE_LOCAL, rank, return_entry, &job->ownership);
    return true;
}

/* A get that names no rank, as with a NULL proc, finds this rank's own put before any other's. */
static bool means_own_put(const struct attachment *job, struct ds_segment segment,
                          const struct fetch *fetch)
{
    uint32_t row;
    return fetch->proc->rank == PMIX_RANK_UNDEF && fetch->key != NULL &&
           key_kind(fetch->key) == REALM_JOB && fetch->scope == PMIX_SCOPE_UNDEF &&
           !fetch_names_realm(fetch) &&
           other_owner(&job->ownership, job->self.rank, ds_name_of(fetch->key)) != NULL &&
           !find_first_row(segment, TABLE_RANK, fetch->key, &row);
}

static pmix_status_t ask_hash(struct attachment *job, struct ds_segment segment,
                              const struct fetch *fetch)
{
    if (!follow_refresh(job, segment, fetch) || !gate_before_fetch(&job->gate, segment, fetch))
        return PMIX_ERR_NOMEM;
    return fetch_from_copies(fetch);
}

static pmix_status_t fetch_qualified(const struct request *request, const struct fetch *fetch)
{
    struct ds_bytes array;
    enum outcome outcome = look_up_qualified(request, fetch->qualifiers, fetch->count, &array);
    if (outcome != OUTCOME_FOUND)
        return is_miss(outcome) ? hash_fetch(fetch)
                                : ask_hash(request->job, request->segment, fetch);
    if (FETCH_WRAPS_QUALIFIED)
        return append_decoded(fetch->found, PMIX_QUALIFIED_VALUE, array);
    pmix_value_t *value = append_kval(fetch->found, fetch->key);
    return value != NULL ? decode_qualified(array, value) : PMIX_ERR_NOMEM;
}

struct listing {
    struct ds_segment segment;
    pmix_list_t *found;
};

static bool list_unless_hidden(const struct ds_entry *entry, void *context)
{
    const struct listing *listing = context;
    struct ds_bytes bytes;
    for (unsigned table = TABLE_REMOTE; table < entry->table; table++)
        if (ds_lookup(listing->segment, table, entry->row, entry->key.text, &bytes) == DS_FOUND)
            return true;
    return append_entry(entry, listing->found);
}

/* Lists a rank's values straight from the segment, if hash has none to add. */
static bool list_rank(const struct request *request, const struct fetch *fetch)
{
    struct listing listing = {request->segment, fetch->found};
    bool listed =
        rank_is_valid(request->rank) && request->realm == REALM_JOB &&
        hash_fetch(fetch) != PMIX_SUCCESS &&
        walk_row(listing.segment, TABLE_RANK, request->rank, list_unless_hidden, &listing) &&
        walk_row(listing.segment, TABLE_LOCAL, request->rank, list_unless_hidden, &listing) &&
        walk_row(listing.segment, TABLE_REMOTE, request->rank, list_unless_hidden, &listing);
    if (!listed)
        clear_kvals(fetch->found);
    return last_pair(fetch->found) != NULL;
}

pmix_status_t fetch_with_segment(struct attachment *job, struct ds_segment segment,
                                 const struct fetch *fetch)
{
    if (job != &own_attachment)
        mark_rank_read(job, fetch->proc->rank);
    if (means_own_put(job, segment, fetch)) {
        struct fetch own = *fetch;
        own.proc = &job->self;
        if (ask_hash(job, segment, &own) == PMIX_SUCCESS)
            return PMIX_SUCCESS;
    }
    struct request request = {job, segment, &(uint32_t){0}, .rank = fetch->proc->rank};
    bool has_key = fetch->key != NULL && read_key(&request, fetch->key);
    request.optional = fetch_is_optional(fetch);
    request.qualified = fetch_is_qualified(fetch);
    if (has_key)
        note_read(&request);
    if (fetch->scope != PMIX_SCOPE_UNDEF ||
        !read_directives(&request, fetch->qualifiers, fetch->count))
        return ask_hash(job, segment, fetch);
    if (fetch->key == NULL)
        return list_rank(&request, fetch) ? PMIX_SUCCESS : ask_hash(job, segment, fetch);
    if (!has_key)
        return ask_hash(job, segment, fetch);
    if (request.qualified)
        return fetch_qualified(&request, fetch);

    struct result result;
    enum outcome outcome = look_up_as_fetch(&request, &result);
    if (is_miss(outcome))
        return status_of_miss(outcome);
    pmix_status_t status = outcome == OUTCOME_FOUND && result.private == NULL
                               ? append_decoded(fetch->found, fetch->key, result.published)
                               : PMIX_ERR_UNKNOWN_DATA_TYPE;
    return status == PMIX_ERR_UNKNOWN_DATA_TYPE ? ask_hash(job, segment, fetch) : status;
}

#include "client_glue/fetch.h"

#include "adapter/kval.h"
#include "client_glue/answer.h"
#include "client_glue/backfill.h"
#include "dstore/walk.h"

static bool uncover(const struct ds_entry *entry, void *context)
{
    (void)context;
    return !private_hides(entry->row, entry->key) ||
           private_set(entry->row, entry->key.text, PRIVATE_FALLBACK, NULL);
}

static bool is_not_job_data(const struct private_entry *entry, void *segment)
{
    struct ds_bytes bytes;
    return ds_lookup(*(struct ds_segment *)segment, TABLE_RANK, entry->rank, entry->key, &bytes) !=
           DS_FOUND;
}

/* A refresh replaces this rank's values for another by the published ones. From PMIx 5 on it may
 * do so with internal stores, which must not hide later values. For a local rank those even
 * include keys that the segment does not have yet. */
static bool note_refresh(struct ds_segment segment, const struct fetch *request)
{
    pmix_rank_t rank = request->proc->rank;
    if (!PMIX_RANK_IS_VALID(rank) || rank == attachment.self.rank)
        return true;
    for (size_t i = 0; i < request->count; i++)
        if (HAS_KEY(&request->qualifiers[i], PMIX_GET_REFRESH_CACHE) &&
            is_set(&request->qualifiers[i]))
            return ds_walk_row(segment, TABLE_REMOTE, rank, uncover, NULL) &&
                   ds_walk_row(segment, TABLE_LOCAL, rank, uncover, NULL) &&
                   private_demote(rank, is_not_job_data, &segment);
    return true;
}

static bool names_realm(const struct fetch *request)
{
    return fetch_has_directive(request, PMIX_NODE_INFO) ||
           fetch_has_directive(request, PMIX_APP_INFO) ||
           fetch_has_directive(request, PMIX_SESSION_INFO);
}

/* A get that names no rank, as with a NULL proc, finds this rank's own put before any other's. */
static bool means_own_put(struct ds_segment segment, const struct fetch *request)
{
    uint32_t row;
    return request->proc->rank == PMIX_RANK_UNDEF && request->key != NULL &&
           key_kind(request->key) == REALM_JOB && request->scope == PMIX_SCOPE_UNDEF &&
           !names_realm(request) && private_hides(attachment.self.rank, ds_name_of(request->key)) &&
           !find_first_row(segment, TABLE_RANK, request->key, &row) &&
           (find_first_row(segment, TABLE_LOCAL, request->key, &row) ||
            find_first_row(segment, TABLE_REMOTE, request->key, &row));
}

static pmix_status_t fetch_own_put(struct ds_segment segment, const struct fetch *request)
{
    struct fetch own = *request;
    own.proc = &attachment.self;
    pmix_status_t status = backfill_for(segment, &own);
    return status == PMIX_SUCCESS ? hash_fetch(&own) : status;
}

pmix_status_t fetch_with(struct ds_segment segment, const struct fetch *request)
{
    if (means_own_put(segment, request) && fetch_own_put(segment, request) == PMIX_SUCCESS)
        return PMIX_SUCCESS;
    struct question question = {.rank = request->proc->rank};
    struct answer answer;
    enum verdict verdict = VERDICT_UNSURE;
    if (request->key != NULL && request->scope == PMIX_SCOPE_UNDEF &&
        read_qualifiers(&question, request->qualifiers, request->count) &&
        read_key(&question, segment, request->key))
        verdict = answer_fetch(segment, &question, &answer);

    if (is_miss(verdict))
        return status_of_miss(verdict);
    if (verdict == VERDICT_FOUND && answer.private == NULL)
        return append_decoded(request->found, request->key, answer.published);
    if (!note_refresh(segment, request))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = backfill_for(segment, request);
    if (status == PMIX_SUCCESS)
        status = hash_fetch(request);
    /* For PMIX_GLOBAL, PMIx 4.2 can fail and still list our copy, which spoils the next fetch. */
    if (status != PMIX_SUCCESS && request->scope == PMIX_GLOBAL)
        clear_kvals(request->found);
    return status;
}

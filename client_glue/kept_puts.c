#include "client_glue/kept_puts.h"

#include "adapter/kval.h"

bool follow_reads(struct attachment *job, uint32_t job_size)
{
    job->ranks_read = calloc(job_size / CHAR_BIT + 1, sizeof(*job->ranks_read));
    if (job->ranks_read == NULL)
        return false;
    job->rank_count = job_size;
    return true;
}

bool keep_puts(struct attachment *job, struct ds_segment segment)
{
    pmix_scope_t scope = job == &own_attachment ? PMIX_REMOTE : PMIX_INTERNAL;
    for (pmix_rank_t rank = 0; rank < job->rank_count; rank++) {
        if (rank == job->self.rank || !was_rank_read(job, rank))
            continue;
        if (job != &own_attachment && !gate_copy_rank_data(&job->gate, segment, rank))
            return false;
        if (!gate_copy_puts(&job->gate, segment, rank, scope))
            return false;
    }
    /* A get has had its reply from the server, and is about to read these. */
    if (rank_is_valid(job->unread_reply))
        return gate_copy_puts(&job->gate, segment, job->unread_reply, PMIX_INTERNAL);
    return true;
}

static bool has_kept_puts(const pmix_proc_t *proc)
{
    return own_attachment.reader.current == NULL && is_own_nspace(proc->nspace) &&
           proc->rank != own_attachment.self.rank && was_rank_read(&own_attachment, proc->rank);
}

void delete_kept_put(const pmix_proc_t *proc, struct pair *pair)
{
    if (has_kept_puts(proc))
        hash_store_kval(proc, PMIX_DEL_REMOTE, kval_of(pair));
}

static pmix_status_t fetch_in_scope(struct fetch request, pmix_scope_t scope)
{
    request.scope = scope;
    pmix_status_t status = hash_fetch(&request);
    return status == PMIX_ERR_EXISTS_OUTSIDE_SCOPE ? PMIX_ERR_NOT_FOUND : status;
}

/* A group's values are the only others in the remote table, and the local one has them too. */
static pmix_status_t fetch_without_kept_puts(const struct fetch *request)
{
    if (request->scope == PMIX_LOCAL || request->scope == PMIX_REMOTE)
        return fetch_in_scope(*request, PMIX_LOCAL);
    pmix_status_t status = fetch_in_scope(*request, PMIX_INTERNAL);
    if (status == PMIX_SUCCESS || request->scope == PMIX_INTERNAL)
        return status;
    return fetch_in_scope(*request, PMIX_LOCAL) == PMIX_SUCCESS ? PMIX_SUCCESS : status;
}

pmix_status_t fetch_with_kept_puts(const struct fetch *request)
{
    bool reads_session = fetch_has_directive(request, PMIX_SESSION_INFO) ||
                         (request->key != NULL && realm_of_key(request->key) == REALM_SESSION);
    if (!has_kept_puts(request->proc) || reads_session)
        return hash_fetch(request);
    pmix_status_t status = fetch_without_kept_puts(request);
    if (request->scope == PMIX_LOCAL || request->scope == PMIX_REMOTE ||
        (request->key != NULL && (status == PMIX_SUCCESS || !fetch_is_optional(request))))
        return status;

    SCOPED_KVALS(kept);
    struct fetch of_kept = *request;
    of_kept.found = &kept;
    fetch_in_scope(of_kept, PMIX_REMOTE);
    for (struct pair *pair = next_pair(&kept, NULL), *next; pair != NULL; pair = next) {
        next = next_pair(&kept, pair);
        if (find_pair(request->found, pair->key) != NULL) /* what the server has sent is newer */
            delete_pair(&kept, pair);
    }
    for (struct pair *pair; (pair = next_pair(&kept, NULL)) != NULL; status = PMIX_SUCCESS) {
        remove_pair(&kept, pair);
        append_pair(request->found, pair);
    }
    return status;
}

#include "server_glue/fetch.h"

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/published.h"

static bool is_about_rank_alone(const struct fetch *request)
{
    return PMIX_RANK_IS_VALID(request->proc->rank) && !fetch_is_qualified(request) &&
           !fetch_names_realm(request) &&
           (request->key == NULL || (!key_is_qualified_value(request->key) &&
                                     (key_kind(request->key) & KIND_REALM) != REALM_SESSION));
}

/* Of a packed value, hash may have the more exact original. */
static bool find_value(const struct job *job, const struct fetch *request, struct ds_bytes *bytes,
                       uint32_t *scratch)
{
    pmix_scope_t scope = request->scope;
    enum table table = scope == PMIX_REMOTE ? TABLE_REMOTE : TABLE_RANK;
    return (scope == PMIX_REMOTE || scope == PMIX_INTERNAL || scope == PMIX_SCOPE_UNDEF) &&
           !gate_has_copied(&job->gate, table, request->proc->rank) &&
           find_in_table(job_segment(job), table, request->proc->rank, request->key, bytes,
                         scratch) &&
           !(bytes->tag & TAG_PACKED);
}

static bool hash_has_puts(const pmix_proc_t *proc)
{
    SCOPED_KVALS(found);
    hash_fetch_rank(proc->nspace, proc->rank, PMIX_REMOTE, &found);
    return !pmix_list_is_empty(&found);
}

/* Returns PMIX_ERR_TAKE_NEXT_OPTION if hash has to answer. */
static pmix_status_t fetch_from_segment(const struct job *job, const struct fetch *request)
{
    if (!is_about_rank_alone(request))
        return PMIX_ERR_TAKE_NEXT_OPTION;
    if (request->key != NULL) {
        struct ds_bytes bytes;
        uint32_t scratch;
        if (!find_value(job, request, &bytes, &scratch))
            return PMIX_ERR_TAKE_NEXT_OPTION;
        return append_decoded(request->found, request->key, bytes);
    }
    if (request->scope != PMIX_REMOTE || hash_has_puts(request->proc))
        return PMIX_ERR_TAKE_NEXT_OPTION;
    if (!walk_row(job_segment(job), TABLE_REMOTE, request->proc->rank, append_entry,
                  request->found))
        return PMIX_ERR_NOMEM;
    return pmix_list_is_empty(request->found) ? PMIX_ERR_TAKE_NEXT_OPTION : PMIX_SUCCESS;
}

pmix_status_t fetch_in_server(struct job *job, const struct fetch *request)
{
    pmix_status_t status = fetch_from_segment(job, request);
    if (status != PMIX_ERR_TAKE_NEXT_OPTION)
        return status;
    if (!gate_before_fetch(&job->gate, job_segment(job), request))
        return PMIX_ERR_NOMEM;
    return hash_fetch(request);
}

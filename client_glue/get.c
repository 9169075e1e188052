#include "client_glue/get.h"

#include "adapter/qualified.h"
#include "adapter/rank/workarounds.h"
#include "client_glue/other_jobs.h"
#include "client_glue/realm_get.h"

pmix_status_t copy_private(const pmix_value_t *private, pmix_value_t *value)
{
    memset(value, 0, sizeof(*value));
    return copy_value(value, private);
}

static pmix_status_t get_qualified(const struct request *request, const pmix_info_t info[],
                                   size_t count, pmix_value_t **delivered)
{
    struct ds_bytes array;
    pmix_value_t *value;
    if (request->scope != PMIX_SCOPE_UNDEF ||
        look_up_qualified(request, info, count, &array) != OUTCOME_FOUND ||
        (value = malloc(sizeof(*value))) == NULL)
        return PASS_ON;
    return deliver(value, decode_qualified(array, value), delivered);
}

DS_INLINE pmix_status_t get_requested(struct request *request, const pmix_info_t info[],
                                      size_t count, pmix_value_t **value)
{
    struct result result;
    pmix_value_t made_up;
    enum outcome outcome;
    bool plain = (request->key.kind | request->realm | request->selected) == REALM_JOB;
    if (DS_UNLIKELY(request->qualified))
        return get_qualified(request, info, count, value);
    if (DS_UNLIKELY(request->scope != PMIX_SCOPE_UNDEF))
        outcome = plain ? look_up_in_scope(request, &result) : OUTCOME_ASK_HASH;
    else if (!plain)
        outcome = look_up_as_get(request, &result, &made_up);
    else if (DS_UNLIKELY(request->rank == PMIX_RANK_UNDEF))
        outcome = look_up_for_any_rank(request, &result);
    else
        outcome = look_up_for_rank(request, &result);
    return conclude(outcome, &result, request->optional, value);
}

__attribute__((noinline)) static pmix_status_t
get_static(struct request *request, const pmix_info_t info[], size_t count, pmix_value_t **value)
{
    pmix_value_t *allocated = NULL;
    pmix_status_t status =
        *value != NULL ? get_requested(request, info, count, &allocated) : PASS_ON;
    if (status == PMIX_SUCCESS && GET_FILLS_STATIC_VALUES) {
        **value = *allocated;
        free(allocated);
    } else if (status != PASS_ON) {
        *value = allocated;
    }
    return status;
}

pmix_status_t get_anything(struct attachment *job, const struct ds_mapping *mapping,
                           pmix_rank_t rank, const char *key, const pmix_info_t info[],
                           size_t count, pmix_value_t **value)
{
    struct request request;
    uint32_t scratch;
    start_request(&request, job, mapping->segment, &scratch, rank);
    if (!read_directives(&request, info, count) || !read_key(&request, key))
        return PASS_ON;
    note_read(&request);
    return DS_UNLIKELY(request.is_static) ? get_static(&request, info, count, value)
                                          : get_requested(&request, info, count, value);
}

/* Sets *unknown if the process reads no segment of that name. */
static pmix_status_t get_in_nspace(const pmix_proc_t *proc, const char *key,
                                   const pmix_info_t info[], size_t count, pmix_value_t **value,
                                   bool *unknown)
{
    struct ds_thread *self = ds_epoch_enter();
    if (self == NULL)
        return PASS_ON;
    struct attachment *job =
        is_own_nspace(proc->nspace) ? &own_attachment : find_other_job(proc->nspace);
    struct ds_mapping *mapping = job != NULL && job->direct ? ds_reader_live(&job->reader) : NULL;
    pmix_status_t status = PASS_ON;
    if (mapping != NULL) {
        if (job != &own_attachment)
            mark_rank_read(job, proc->rank);
        status = get_anything(job, mapping, proc->rank, key, info, count, value);
    }
    *unknown = job == NULL || !job->direct;
    if (status != PASS_ON)
        ds_thread_count(self);
    ds_epoch_leave(self);
    return status;
}

pmix_status_t get_for_any_proc(const pmix_proc_t *proc, const char *key, const pmix_info_t info[],
                               size_t count, pmix_value_t **value)
{
    pmix_proc_t meant = {.rank = PMIX_RANK_UNDEF};
    bool unknown = false;
    /* Releases differ in the rank that NULL stands for beside a node's or an app's name. */
    if (proc == NULL)
        return (count == 0 || (count == 1 && says_optional(info))) && strcmp(key, PMIX_PROCID) != 0
                   ? get_in_nspace(&meant, key, info, count, value, &unknown)
                   : PASS_ON;
    pmix_status_t status = get_in_nspace(proc, key, info, count, value, &unknown);
    if (unknown && find_group_member(proc, &meant))
        status = get_in_nspace(proc = &meant, key, info, count, value, &unknown);
    if (!unknown || is_own_nspace(proc->nspace))
        return status;
    attach_other_job(proc->nspace);
    return get_in_nspace(proc, key, info, count, value, &unknown);
}

#include "client_glue/direct_get.h"

#include <inttypes.h>

#include "adapter/message.h"
#include "client_glue/get.h"
#include "client_glue/realm_get.h"
#include "client_glue/rebind.h"
#include "client_glue/trace.h"
#include "dstore/clock.h"

static __typeof__(PMIx_Get) *libpmix_get;
static _Atomic uint64_t passed_on;
static bool tracing;

/* A key of the user's own needs no realm, and its request can stay in registers. */
DS_INLINE pmix_status_t get_plain(struct attachment *job, struct ds_segment segment,
                                  pmix_rank_t rank, const char *key, bool optional,
                                  pmix_value_t **value)
{
    uint32_t scratch;
    struct request request = {job, segment, &scratch, .rank = rank, .optional = optional};
    struct result result;
    if (DS_UNLIKELY(!read_user_key(&request, key)))
        return PASS_ON;
    note_read(&request);
    return conclude(look_up_for_rank(&request, &result), &result, optional, value);
}

/* Not inline, so that it does not compete with get_plain for registers. */
__attribute__((noinline)) static pmix_status_t get_reserved(struct attachment *job,
                                                            const struct ds_mapping *mapping,
                                                            pmix_rank_t rank, const char *key,
                                                            bool optional, pmix_value_t **value)
{
    uint32_t scratch;
    struct request request;
    struct result result;
    pmix_value_t made_up;
    start_request(&request, job, mapping->segment, &scratch, rank);
    if (DS_UNLIKELY(!read_key(&request, key)))
        return PASS_ON;
    enum outcome outcome = OUTCOME_FOUND;
    if (request.key.kind == REALM_JOB) {
        request.optional = optional;
        request.qualified = false;
        note_read(&request);
        outcome = look_up_for_rank(&request, &result);
    } else if (!find_on_own_node(&request, &result)) {
        clear_directives(&request);
        request.optional = optional;
        outcome = look_up_as_get(&request, &result, &made_up);
    }
    return conclude(outcome, &result, optional, value);
}

DS_INLINE pmix_status_t try_get(const pmix_proc_t *proc, const char *key, const pmix_info_t info[],
                                size_t count, pmix_value_t **value)
{
    struct attachment *job = &own_attachment;
    struct ds_mapping *mapping = ds_reader_live(&job->reader);
    if (DS_UNLIKELY(mapping == NULL ||
                    !ds_same_text(proc->nspace, job->self.nspace, job->nspace_size)))
        return PASS_ON;
    if (count > 1 || (count == 1 && !says_optional(info)))
        return get_anything(job, mapping, proc->rank, key, info, count, value);
    if (key_is_reserved(key))
        return get_reserved(job, mapping, proc->rank, key, count == 1, value);
    return get_plain(job, mapping->segment, proc->rank, key, count == 1, value);
}

/* For what the usual way did not answer. */
__attribute__((noinline)) static pmix_status_t get_otherwise(const pmix_proc_t *proc,
                                                             const char key[],
                                                             const pmix_info_t info[], size_t count,
                                                             pmix_value_t **value)
{
    bool well_formed = key != NULL && value != NULL && (info != NULL || count == 0);
    if (own_attachment.direct && well_formed &&
        (proc == NULL || proc->rank == PMIX_RANK_UNDEF ||
         strcmp(proc->nspace, own_attachment.self.nspace) != 0)) {
        pmix_status_t status = get_for_any_proc(proc, key, info, count, value);
        if (status != PASS_ON)
            return status;
    }
    atomic_fetch_add_explicit(&passed_on, 1, memory_order_relaxed);
    if (!tracing)
        return libpmix_get(proc, key, info, count, value);
    uint64_t start = ds_now_ns();
    pmix_status_t status = libpmix_get(proc, key, info, count, value);
    trace_get(proc, key, info, count, status, ds_now_ns() - start);
    return status;
}

static pmix_status_t direct_get(const pmix_proc_t *proc, const char key[], const pmix_info_t info[],
                                size_t count, pmix_value_t **value)
{
    if (DS_UNLIKELY(!own_attachment.direct || proc == NULL || key == NULL || value == NULL ||
                    (info == NULL && count != 0)))
        return get_otherwise(proc, key, info, count, value);
    struct ds_thread *self = ds_epoch_enter();
    if (DS_UNLIKELY(self == NULL))
        return get_otherwise(proc, key, info, count, value);

    pmix_status_t status = try_get(proc, key, info, count, value);
    ds_epoch_leave(self);
    if (DS_UNLIKELY(status == PASS_ON))
        return get_otherwise(proc, key, info, count, value);
    ds_thread_count(self);
    return status;
}

bool direct_get_install(bool trace, struct ds_error *error)
{
    tracing = trace;
    /* The text lies in libpmix. A function's address may be that of a stub in the program. */
    return libpmix_get != NULL ||
           rebind("PMIx_Get", PMIx_Get_version(), (void *)direct_get, (void **)&libpmix_get, error);
}

void direct_get_report(void)
{
    static uint64_t reported;
    uint64_t direct = ds_thread_tallies();
    say_if_verbose("%s:%u: %" PRIu64 " gets were direct, %" PRIu64 " went to libpmix",
                   own_attachment.self.nspace, own_attachment.self.rank, direct - reported,
                   atomic_exchange(&passed_on, 0));
    reported = direct;
    print_trace();
}

#include "client_glue/direct_get.h"

#include <inttypes.h>

#include "adapter/hash.h"
#include "adapter/message.h"
#include "client_glue/realm_get.h"
#include "client_glue/rebind.h"

static __typeof__(PMIx_Get) *libpmix_get;
static _Atomic uint64_t passed_on;

DS_INLINE pmix_value_t *deliver(const struct answer *answer)
{
    pmix_value_t *value = malloc(sizeof(*value));
    if (DS_UNLIKELY(value == NULL))
        return NULL;
    pmix_status_t status = copy_answer(answer, value);
    if (GET_EXPANDS_STRINGS && status == PMIX_SUCCESS &&
        DS_UNLIKELY(value->type == PMIX_COMPRESSED_STRING))
        status = expand_string(value);
    if (DS_UNLIKELY(status != PMIX_SUCCESS)) {
        free(value);
        return NULL;
    }
    return value;
}

/* Gives false to pass the get on. Otherwise *value is the answer, or NULL and *miss says why. */
DS_INLINE bool try_get(pmix_rank_t rank, const char *key, const pmix_info_t info[], size_t count,
                       pmix_value_t **value, pmix_status_t *miss)
{
    struct ds_mapping *mapping = ds_reader_live(&attachment.reader);
    struct question question;
    question.rank = rank;
    if (DS_UNLIKELY(mapping == NULL || !read_qualifiers(&question, info, count) ||
                    !read_key(&question, mapping->segment, key)))
        return false;

    struct answer answer;
    pmix_value_t made_up;
    enum verdict verdict = (question.key.kind | question.realm | question.selected) == REALM_JOB
                               ? answer_for_rank(mapping->segment, &question, &answer)
                               : answer_realm_get(mapping->segment, &question, &answer, &made_up);
    if (verdict == VERDICT_FOUND)
        return (*value = deliver(&answer)) != NULL;
    *value = NULL;
    *miss = status_of_miss(verdict);
    return is_miss(verdict) && question.optional;
}

__attribute__((noinline)) static pmix_status_t pass_on(const pmix_proc_t *proc, const char key[],
                                                       const pmix_info_t info[], size_t count,
                                                       pmix_value_t **value)
{
    atomic_fetch_add_explicit(&passed_on, 1, memory_order_relaxed);
    return libpmix_get(proc, key, info, count, value);
}

static pmix_status_t direct_get(const pmix_proc_t *proc, const char key[], const pmix_info_t info[],
                                size_t count, pmix_value_t **value)
{
    struct ds_thread *self;
    if (DS_UNLIKELY(!attachment.direct || proc == NULL || key == NULL || value == NULL ||
                    (info == NULL && count != 0) || !is_own_nspace(proc->nspace) ||
                    (self = ds_epoch_enter()) == NULL))
        return pass_on(proc, key, info, count, value);

    pmix_value_t *found;
    pmix_status_t status = PMIX_SUCCESS;
    bool answered = try_get(proc->rank, key, info, count, &found, &status);
    ds_epoch_leave(self);
    if (DS_UNLIKELY(!answered))
        return pass_on(proc, key, info, count, value);
    ds_thread_count(self);
    *value = found;
    return status;
}

bool direct_get_install(struct ds_error *error)
{
    return libpmix_get != NULL ||
           rebind("PMIx_Get", hash_module(), (void *)direct_get, (void **)&libpmix_get, error);
}

void direct_get_report(void)
{
    static uint64_t reported;
    uint64_t direct = ds_thread_tallies();
    say_if_verbose("%s:%u: %" PRIu64 " gets were direct, %" PRIu64 " went to libpmix",
                   attachment.self.nspace, attachment.self.rank, direct - reported,
                   atomic_exchange(&passed_on, 0));
    reported = direct;
}

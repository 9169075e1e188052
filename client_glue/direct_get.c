#include "client_glue/direct_get.h"

#include <inttypes.h>

#include "adapter/hash.h"
#include "adapter/message.h"
#include "client_glue/realm_get.h"
#include "client_glue/rebind.h"

static __typeof__(PMIx_Get) *libpmix_get;
static _Atomic uint64_t passed_on;

/* No get ends with this status, which here means that libpmix must answer. */
#define PASS_ON PMIX_ERR_TAKE_NEXT_OPTION

/* Not inline, or the compiler turns the caller's malloc into calloc, which is slower. */
__attribute__((noinline)) static pmix_status_t copy_private(const pmix_value_t *private,
                                                            pmix_value_t *value)
{
    memset(value, 0, sizeof(*value));
    return PMIx_Value_xfer(value, private);
}

DS_INLINE pmix_status_t deliver(enum verdict verdict, const struct answer *answer, bool optional,
                                pmix_value_t **result)
{
    if (verdict != VERDICT_FOUND) {
        if (!is_miss(verdict) || !optional)
            return PASS_ON;
        *result = NULL;
        return status_of_miss(verdict);
    }
    pmix_value_t *value = malloc(sizeof(*value));
    if (DS_UNLIKELY(value == NULL))
        return PASS_ON;
    pmix_status_t status = answer->private != NULL ? copy_private(answer->private, value)
                                                   : decode_value(answer->published, value);
    if (GET_EXPANDS_STRINGS && status == PMIX_SUCCESS &&
        DS_UNLIKELY(value->type == PMIX_COMPRESSED_STRING))
        status = expand_string(value);
    if (DS_UNLIKELY(status != PMIX_SUCCESS)) {
        free(value);
        return PASS_ON;
    }
    *result = value;
    return PMIX_SUCCESS;
}

/* Not inline, or reserved keys would pay for its registers. */
__attribute__((noinline)) static bool
read_user_key_aside(struct question *question, struct ds_segment segment, const char *key)
{
    return read_user_key(question, segment, key);
}

__attribute__((noinline)) static pmix_status_t get_anything(const struct ds_mapping *mapping,
                                                            pmix_rank_t rank, const char *key,
                                                            const pmix_info_t info[], size_t count,
                                                            pmix_value_t **value)
{
    struct question question;
    struct answer answer;
    pmix_value_t made_up;
    question.rank = rank;
    if (!read_qualifiers(&question, info, count) ||
        !(key_is_reserved(key) ? read_key(&question, mapping->segment, key)
                               : read_user_key_aside(&question, mapping->segment, key)))
        return PASS_ON;
    enum verdict verdict = (question.key.kind | question.realm | question.selected) == REALM_JOB
                               ? answer_for_rank(mapping->segment, &question, &answer)
                               : answer_realm_get(mapping->segment, &question, &answer, &made_up);
    return deliver(verdict, &answer, question.optional, value);
}

/* A key of the user's own needs no realm, and its question can stay in registers. */
DS_INLINE pmix_status_t get_plain(struct ds_segment segment, pmix_rank_t rank, const char *key,
                                  bool optional, pmix_value_t **value)
{
    struct question question = {.rank = rank, .optional = optional};
    struct answer answer;
    if (DS_UNLIKELY(!read_user_key(&question, segment, key)))
        return PASS_ON;
    return deliver(answer_for_rank(segment, &question, &answer), &answer, optional, value);
}

DS_INLINE pmix_status_t try_get(const pmix_proc_t *proc, const char *key, const pmix_info_t info[],
                                size_t count, pmix_value_t **value)
{
    struct ds_mapping *mapping = ds_reader_live(&attachment.reader);
    if (DS_UNLIKELY(mapping == NULL))
        return PASS_ON;
    if (DS_UNLIKELY(!ds_same_text(proc->nspace, attachment.self.nspace, attachment.nspace_size)))
        return PASS_ON;
    if (key_is_reserved(key) || count > 1 || (count == 1 && !says_optional(info)))
        return get_anything(mapping, proc->rank, key, info, count, value);
    return get_plain(mapping->segment, proc->rank, key, count == 1, value);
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
                    (info == NULL && count != 0) || (self = ds_epoch_enter()) == NULL))
        return pass_on(proc, key, info, count, value);

    pmix_status_t status = try_get(proc, key, info, count, value);
    ds_epoch_leave(self);
    if (DS_UNLIKELY(status == PASS_ON))
        return pass_on(proc, key, info, count, value);
    ds_thread_count(self);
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

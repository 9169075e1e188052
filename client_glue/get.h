/* The direct get's work: from PMIx_Get's arguments to an allocated value. */
#ifndef CLIENT_GLUE_GET_H
#define CLIENT_GLUE_GET_H

#include "client_glue/lookup.h"

/* No get ends with this status, which here means that libpmix must answer. */
#define PASS_ON PMIX_ERR_TAKE_NEXT_OPTION

/* Not inline, or the compiler turns the caller's malloc into calloc, which is slower. */
pmix_status_t copy_private(const pmix_value_t *private, pmix_value_t *value);

/* Hands over a value that has been filled in with that status. */
DS_INLINE pmix_status_t deliver(pmix_value_t *value, pmix_status_t status, pmix_value_t **delivered)
{
    if (status == PMIX_SUCCESS && DS_UNLIKELY(value->type == PMIX_COMPRESSED_STRING) &&
        GET_EXPANDS_STRINGS)
        status = expand_string(value);
    if (DS_UNLIKELY(status != PMIX_SUCCESS)) {
        free(value);
        return PASS_ON;
    }
    *delivered = value;
    return PMIX_SUCCESS;
}

DS_INLINE pmix_status_t conclude(enum outcome outcome, const struct result *result, bool optional,
                                 pmix_value_t **delivered)
{
    if (outcome != OUTCOME_FOUND) {
        if (!is_miss(outcome) || !optional)
            return PASS_ON;
        *delivered = NULL;
        return status_of_miss(outcome);
    }
    pmix_value_t *value = malloc(sizeof(*value));
    if (DS_UNLIKELY(value == NULL))
        return PASS_ON;
    return deliver(value,
                   result->private != NULL ? copy_private(result->private, value)
                                           : decode_value(result->published, value),
                   delivered);
}

/* For any key and any directives. The thread is in an epoch. */
pmix_status_t get_anything(struct attachment *job, const struct ds_mapping *mapping,
                           pmix_rank_t rank, const char *key, const pmix_info_t info[],
                           size_t count, pmix_value_t **value);

/* For a process that is NULL or does not spell out the caller's own namespace. The thread is in no
 * epoch. The first such get about a job that libpmix knows asks the server for its segment. */
pmix_status_t get_for_any_proc(const pmix_proc_t *proc, const char *key, const pmix_info_t info[],
                               size_t count, pmix_value_t **value);

#endif

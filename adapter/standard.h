/* PMIx's public types, which are the same in every release. Many of the header's macros call a
 * function that only its own release has, so code that runs in a rank uses these in their place. */
#ifndef ADAPTER_STANDARD_H
#define ADAPTER_STANDARD_H

#include <pmix.h>
#include <string.h>

#include "adapter/release.h"

/* Some public headers lack these. */
#ifndef PMIX_VERSION_NUMERIC
#define PMIX_VERSION_NUMERIC "pmix.vers.num"
#endif
#ifndef PMIX_ERR_TAKE_NEXT_OPTION
#define PMIX_ERR_TAKE_NEXT_OPTION (-1366)
#endif
#ifndef PMIX_DEL_LOCAL
#define PMIX_DEL_LOCAL 5
#define PMIX_DEL_REMOTE 6
#define PMIX_DEL_GLOBAL 7
#define PMIX_DEL_INTERNAL 8
#endif

/* For a pmix_info_t, whose array is always longer than the literal. */
#define HAS_KEY(info, literal) (memcmp((info)->key, literal, sizeof(literal)) == 0)

static inline bool rank_is_valid(pmix_rank_t rank)
{
    return rank < PMIX_RANK_VALID;
}

static inline void load_proc(pmix_proc_t *proc, const char *nspace, pmix_rank_t rank)
{
    *proc = (pmix_proc_t){.rank = rank};
    memcpy(proc->nspace, nspace, strnlen(nspace, PMIX_MAX_NSLEN));
}

/* The info is zeroed. */
static inline void load_key(pmix_info_t *info, const char *key)
{
    memcpy(info->key, key, strnlen(key, PMIX_MAX_KEYLEN));
}

/* A flag without a value is set. */
static inline bool is_set(const pmix_info_t *info)
{
    return info->value.type == PMIX_UNDEF ||
           (info->value.type == PMIX_BOOL && info->value.data.flag);
}

/* Some releases also take a word, such as "yes". */
static inline bool may_be_set(const pmix_info_t *info)
{
    return is_set(info) || info->value.type == PMIX_STRING;
}

static inline bool is_qualifier(const pmix_info_t *info)
{
    return info->flags & PMIX_INFO_QUALIFIER && HASH_KNOWS_QUALIFIERS;
}

/* Gives the scope whose values `scope` deletes, or PMIX_SCOPE_UNDEF if it is an ordinary one. */
static inline pmix_scope_t deleted_scope(pmix_scope_t scope)
{
    return HASH_TAKES_UPDATES && scope >= PMIX_DEL_LOCAL && scope <= PMIX_DEL_INTERNAL
               ? scope - PMIX_DEL_LOCAL + PMIX_LOCAL
               : PMIX_SCOPE_UNDEF;
}

#endif

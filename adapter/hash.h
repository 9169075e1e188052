/* libpmix's built-in store, which we wrap. Every process asks for `hash` for its own use, and much
 * that we must see goes nowhere else. So we replace functions in hash's own module. */
#ifndef ADAPTER_HASH_H
#define ADAPTER_HASH_H

#include "adapter/schema.h"

/* As PMIx 7 numbers them. */
enum fetch_realm {
    FETCH_REALM_JOB = 1,
    FETCH_REALM_SESSION,
    FETCH_REALM_NODE,
    FETCH_REALM_APP,
};

/* The arguments of a fetch, whichever of them this release has. */
struct fetch {
    struct pmix_peer_t *peer;
    const pmix_proc_t *proc;
    pmix_scope_t scope;
    bool copy;
    const char *key;
    pmix_info_t *qualifiers;
    size_t count;
    enum fetch_realm realm;
    pmix_list_t *found;
};

static inline bool fetch_has_directive(const struct fetch *request, const char *key)
{
    for (size_t i = 0; i < request->count; i++)
        if (strcmp(request->qualifiers[i].key, key) == 0)
            return true;
    return false;
}

static inline bool fetch_is_optional(const struct fetch *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (HAS_KEY(&request->qualifiers[i], PMIX_OPTIONAL))
            return may_be_set(&request->qualifiers[i]);
    return false;
}

/* Whether a directive sends it to a node, an app or a session. */
static inline bool fetch_names_realm(const struct fetch *request)
{
    for (const pmix_info_t *info = request->qualifiers; info < request->qualifiers + request->count;
         info++)
        if ((HAS_KEY(info, PMIX_NODE_INFO) || HAS_KEY(info, PMIX_APP_INFO) ||
             HAS_KEY(info, PMIX_SESSION_INFO)) &&
            may_be_set(info))
            return true;
    return false;
}

/* Whether it asks for one of a key's qualified values. */
static inline bool fetch_is_qualified(const struct fetch *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (is_qualifier(&request->qualifiers[i]))
            return true;
    return false;
}

/* libpmix calls hash on more threads than its own, and our fetches may write to it. So every hook
 * that touches stored data takes this recursive lock until the end of its block. The direct get
 * never does. */
#define HOLD_HASH_LOCK __attribute__((cleanup(hash_unlock), unused)) int hash_lock_ = hash_lock()
int hash_lock(void);
void hash_unlock(const int *unused);

/* For the directives of assign_module. */
bool asks_for_shmstore(const pmix_info_t info[], size_t count);

/* hash's own functions, as they were before we replaced them. server_hash.c has these for a server,
 * and rank/module.c for a rank. */
pmix_status_t hash_fetch(const struct fetch *request);
pmix_status_t hash_store_kval(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *kval);
pmix_status_t hash_store_job_info(const char *nspace, pmix_buffer_t *data);
pmix_status_t hash_accept(pmix_buffer_t *reply, pmix_list_t *passed);

pmix_status_t hash_fetch_key(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                             const char *key, pmix_list_t *found);

static inline pmix_status_t hash_fetch_rank(const char *nspace, pmix_rank_t rank,
                                            pmix_scope_t scope, pmix_list_t *found)
{
    return hash_fetch_key(nspace, rank, scope, NULL, found);
}

/* Returns zero if hash does not know the job. */
uint32_t hash_job_size(const char *nspace);

/* For a node, an app or the session. `member` names it, or is NULL for the process's own. */
pmix_status_t hash_fetch_in_realm(const char *nspace, enum realm realm, const pmix_info_t *member,
                                  const char *key, pmix_list_t *found);

/* The value stays the caller's. */
pmix_status_t hash_store(const char *nspace, pmix_rank_t rank, pmix_scope_t scope, const char *key,
                         pmix_value_t *value);

/* Stores the pairs as the array of a node, an app or a session. */
pmix_status_t hash_store_array(const char *nspace, const char *key, pmix_list_t *pairs);

/* For a rank, and for keys that imply the session. Before PMIx 7, an array cannot change those. */
pmix_status_t hash_replace_session_values(const char *nspace, pmix_list_t *pairs);

pmix_status_t hash_store_encoded(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                                 const char *key, struct ds_bytes bytes);

#endif

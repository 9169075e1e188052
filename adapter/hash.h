/* libpmix's built-in store, which we wrap. Every process asks for `hash` for its own use, and much
 * that we must see goes nowhere else. So we replace functions in hash's own module. */
#ifndef ADAPTER_HASH_H
#define ADAPTER_HASH_H

#include "adapter/fence.h"
#include "adapter/schema.h"

/* A copy of the module from before we changed it. */
extern pmix_gds_base_module_t *const hash;

/* The arguments of a fetch, whichever of them this release has. */
struct fetch {
    struct pmix_peer_t *peer;
    const pmix_proc_t *proc;
    pmix_scope_t scope;
    bool copy;
    const char *key;
    pmix_info_t *qualifiers;
    size_t count;
    int realm;
    pmix_list_t *found;
};

static inline bool fetch_has_directive(const struct fetch *request, const char *key)
{
    for (size_t i = 0; i < request->count; i++)
        if (PMIX_CHECK_KEY(&request->qualifiers[i], key))
            return true;
    return false;
}

static inline bool fetch_is_optional(const struct fetch *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (PMIX_CHECK_KEY(&request->qualifiers[i], PMIX_OPTIONAL))
            return PMIX_INFO_TRUE(&request->qualifiers[i]);
    return false;
}

/* Whether a directive sends it to a node, an app or a session. */
static inline bool fetch_names_realm(const struct fetch *request)
{
    for (const pmix_info_t *info = request->qualifiers; info < request->qualifiers + request->count;
         info++)
        if ((PMIX_CHECK_KEY(info, PMIX_NODE_INFO) || PMIX_CHECK_KEY(info, PMIX_APP_INFO) ||
             PMIX_CHECK_KEY(info, PMIX_SESSION_INFO)) &&
            PMIX_INFO_TRUE(info))
            return true;
    return false;
}

/* Whether it asks for one of a key's qualified values. */
static inline bool fetch_is_qualified(const struct fetch *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (PMIX_INFO_IS_QUALIFIER(&request->qualifiers[i]))
            return true;
    return false;
}

/* What a side wants to be called for. It may leave any out. */
struct hooks {
    pmix_gds_base_assign_module_fn_t assign_module;
    pmix_gds_base_module_setup_fork_fn_t setup_fork;
    pmix_gds_base_module_add_nspace_fn_t add_nspace;
    pmix_gds_base_module_del_nspace_fn_t del_nspace;
    pmix_gds_base_module_cache_job_info_fn_t cache_job_info;
    pmix_gds_base_module_register_job_info_fn_t register_job_info;
    pmix_gds_base_module_store_job_info_fn_t store_job_info;
    pmix_gds_base_module_store_fn_t store;
    pmix_status_t (*fetch)(const struct fetch *request);

    /* The server's answer to a get. hash_accept hands it on, with `passed` as it came. */
    pmix_status_t (*accept)(pmix_buffer_t *reply, pmix_list_t *passed);

    const struct fence_hooks *fence;

    /* PMIx 7 has these too. Each is to make the same call of the function that it is given. */
    pmix_status_t (*add_job_data)(const char *nspace, pmix_info_t info[], size_t count,
                                  pmix_status_t (*add)(const char *, pmix_info_t[], size_t));
    pmix_status_t (*add_session)(uint32_t id, pmix_info_t info[], size_t count,
                                 pmix_status_t (*add)(uint32_t, pmix_info_t[], size_t));
    pmix_status_t (*accept_update)(pmix_buffer_t *update, pmix_status_t (*accept)(pmix_buffer_t *));
};

/* libpmix calls hash on more threads than its own, and our fetches may write to it. So every hook
 * that touches stored data takes this recursive lock until the end of its block. The direct get
 * never does. */
#define HOLD_HASH_LOCK __attribute__((cleanup(hash_unlock), unused)) int hash_lock_ = hash_lock()
int hash_lock(void);
void hash_unlock(const int *unused);

/* For the directives of assign_module. */
bool asks_for_shmstore(const pmix_info_t info[], size_t count);

/* The module that libpmix calls, or NULL if libpmix could not open hash. */
pmix_gds_base_module_t *hash_module(void);

void hash_wrap(const struct hooks *wanted);
void hash_unwrap(void);

/* Gives `twin` hash's present functions, but for those that libpmix calls on every module. */
void hash_share_functions(pmix_gds_base_module_t *twin);

pmix_status_t hash_fetch(const struct fetch *request);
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

/* Appends what hash sends every client of that job, less the data of each rank. The job must have
 * some value of its own, or hash prints an error. */
pmix_status_t hash_fetch_common_data(pmix_namespace_t *nspace, pmix_list_t *pairs);

/* Gives the job the value that libpmix gives it when its first rank connects, if none has yet. */
pmix_status_t hash_store_version(pmix_namespace_t *nspace);

/* Call it after each reply to a rank that connects. hash keeps its packed reply until the last
 * local rank has one, and would miss that moment if some ranks got theirs from us. */
void hash_expire_reply(pmix_namespace_t *nspace);

pmix_status_t hash_accept(pmix_buffer_t *reply, pmix_list_t *passed);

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

/* libpmix's built-in store, which we wrap. Every process asks for `hash` for its own use, and much
 * that we must see goes nowhere else. So we replace functions in hash's own module. */
#ifndef ADAPTER_HASH_H
#define ADAPTER_HASH_H

#include "adapter/libpmix.h"

/* Its header is not installed. Every release starts it with the common fields. */
extern pmix_mca_base_component_t pmix_mca_gds_hash_component;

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
    pmix_gds_base_module_del_nspace_fn_t del_nspace;
    pmix_gds_base_module_cache_job_info_fn_t cache_job_info;
    pmix_gds_base_module_register_job_info_fn_t register_job_info;
    pmix_gds_base_module_store_job_info_fn_t store_job_info;
    pmix_gds_base_module_store_fn_t store;
    pmix_status_t (*fetch)(const struct fetch *request);

    /* The server's answer to a get. hash_accept hands it on, with `passed` as it came. */
    pmix_status_t (*accept)(pmix_buffer_t *reply, pmix_list_t *passed);

    /* Takes a fence's data pair by pair, and then once more with NULLs. */
    pmix_status_t (*store_collected)(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *kv);

    /* After hash has taken job data in a way not listed above. NULL is any namespace. */
    void (*job_data_changed)(const char *nspace);
};

/* The module that libpmix calls. Safe with a libpmix of any release. */
pmix_gds_base_module_t *hash_module(void);

/* Makes hash available although the user did not name it. */
pmix_status_t hash_activate(pmix_info_t info[], size_t count);

void hash_wrap(const struct hooks *wanted);
void hash_unwrap(void);

/* Gives `twin` hash's present functions, but for those that libpmix calls on every module. */
void hash_share_functions(pmix_gds_base_module_t *twin);

/* From here on, this client's libpmix takes its store for hash. The functions stay the same. */
void hash_take_name(void);

pmix_status_t hash_fetch(const struct fetch *request);
pmix_status_t hash_fetch_rank(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                              pmix_list_t *found);
pmix_status_t hash_accept(pmix_buffer_t *reply, pmix_list_t *passed);

/* The value stays the caller's. */
pmix_status_t hash_store(const char *nspace, pmix_rank_t rank, pmix_scope_t scope, const char *key,
                         pmix_value_t *value);

#endif

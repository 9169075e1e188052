/* Stores the data that a fence has collected. Each series of releases frames it in its own way. */
#ifndef ADAPTER_FENCE_H
#define ADAPTER_FENCE_H

#include "adapter/libpmix.h"
#include "dstore/lookup.h"

/* The arguments of store_modex, whichever of them this release has. */
struct fence_call {
    struct pmix_namespace_t *job;
    const char *only_nspace; /* PMIx 7 makes one call for each namespace; otherwise it is NULL */
    pmix_buffer_t *data;
    pmix_server_trkr_t *tracker;
};

/* Makes the same call of another store, and leaves the buffer as it was. */
pmix_status_t repeat_fence_call(const struct fence_call *call,
                                pmix_gds_base_module_store_modex_fn_t store);

struct fence_hooks {
    /* Returns PMIX_OPERATION_SUCCEEDED if another store has taken the data, and that is enough. */
    pmix_status_t (*begin)(const struct fence_call *call);
    /* If this is true, each value for a target goes to `announce` before the first is stored. */
    bool (*wants_announcements)(void);
    void (*announce)(void *target, pmix_rank_t rank, const char *key);
    /* Returns a target for `store_encoded` if this rank's values can go there, or else NULL. */
    void *(*begin_rank)(const pmix_proc_t *proc);
    /* Returns false for a value that has to go to `store` after all. */
    bool (*store_encoded)(void *target, pmix_rank_t rank, const char *key, struct ds_bytes bytes);
    pmix_gds_base_module_store_fn_t store;
    /* Makes visible what has gone into a draft generation. */
    void (*flush)(void);
    /* Drops the remote puts of that rank, or with PMIX_RANK_WILDCARD of its job, so that a get asks
     * the host for them. */
    void (*forget)(const pmix_proc_t *proc);
};

/* Returns a function for a module's store_modex. It holds hash's lock while it calls the hooks. */
pmix_gds_base_module_store_modex_fn_t fence_decoder(const struct fence_hooks *wanted);

#endif

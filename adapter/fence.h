/* Stores the data that a fence has collected. Each series of releases frames it in its own way. */
#ifndef ADAPTER_FENCE_H
#define ADAPTER_FENCE_H

#include "adapter/libpmix.h"
#include "dstore/lookup.h"

struct fence_hooks {
    /* Returns a target for `store_encoded` if this rank's values can go there, or else NULL. */
    void *(*begin_rank)(const pmix_proc_t *proc);
    /* Returns false for a value that has to go to `store` after all. */
    bool (*store_encoded)(void *target, pmix_rank_t rank, const char *key, struct ds_bytes bytes);
    pmix_gds_base_module_store_fn_t store;
    /* Makes visible what has gone into a draft generation. */
    void (*flush)(void);
};

/* Returns a function for a module's store_modex. It holds hash's lock while it calls the hooks. */
pmix_gds_base_module_store_modex_fn_t fence_decoder(const struct fence_hooks *wanted);

#endif

/* What ranks put. The values of this node's ranks stay in hash, and the LOCAL ones are published
 * too. Those of other nodes' ranks, which are most of a job's data, are in the segment only. */
#ifndef SERVER_GLUE_MODEX_H
#define SERVER_GLUE_MODEX_H

#include "adapter/server_hash.h"
#include "server_glue/job.h"

/* A module's store, for a put. The job need not have a segment. */
pmix_status_t modex_store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair);

/* For a store that a rank has just chosen: what it would have been given until now. */
pmix_status_t pass_on_earlier_puts(struct job *job, builtin_set store);

extern const struct fence_hooks modex_fence_hooks;

#endif

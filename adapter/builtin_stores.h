/* libpmix's own shared stores, such as ds21 and shmem2, in a server. They stay open for the ranks
 * that get no segment, and hold a job's data only once such a rank has connected.
 *
 * libpmix feeds a single store for each namespace, whichever its last rank chose. So every peer
 * gets hash's module, and we pass on to these stores what their ranks need. */
#ifndef ADAPTER_BUILTIN_STORES_H
#define ADAPTER_BUILTIN_STORES_H

#include "adapter/fence.h"

/* A bit for each store. */
typedef unsigned builtin_set;

/* Gives a rank's store, or for the wildcard those of all its job's ranks on this node. */
typedef builtin_set (*builtin_stores_fn)(const char *nspace, pmix_rank_t rank);

/* Call it once libpmix has started its stores and hash is wrapped, and any number of times. */
void adopt_builtin_stores(builtin_stores_fn wanted);
void release_builtin_stores(void);

/* The store that the directives of assign_module prefer to hash, or none. */
builtin_set builtin_store_for(pmix_info_t info[], size_t count);
const char *builtin_store_name(builtin_set stores);

/* A store that fails here is no reason for the job to fail. */
void builtin_add_nspace(const char *nspace, uint32_t local_ranks, pmix_info_t info[], size_t count);
void builtin_del_nspace(const char *nspace);

/* Answers a rank that has connected. The store takes all job data from hash, unless it is filled.
 */
pmix_status_t builtin_register_job_info(builtin_set store, bool is_filled, pmix_peer_t *peer,
                                        pmix_buffer_t *reply);

/* For a put that this node's ranks may see. Does nothing unless SHARED_STORES_ARE_DSTORE. */
pmix_status_t builtin_store(builtin_set stores, const pmix_proc_t *proc, pmix_scope_t scope,
                            pmix_kval_t *pair);

/* Gives the data to the stores of the fence's jobs, and leaves the buffer as it was. */
pmix_status_t builtin_store_fence(const struct fence_call *call);

/* dstore hands each value of a fence on to hash, which gets the whole fence afterwards. */
bool builtin_is_storing_fence(void);

#endif

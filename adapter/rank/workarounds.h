/* What a rank has to know of, or do about, the ways of libpmix's client code. */
#ifndef ADAPTER_RANK_WORKAROUNDS_H
#define ADAPTER_RANK_WORKAROUNDS_H

#include "adapter/hash.h"

/* Some releases treat a store that is not named "hash" as one that cannot change. 5.0.2 to 5.0.9
 * skip a refresh for it, and 7.0 keeps no other job's data in it. After a miss in such a store,
 * libpmix also repeats the fetch in hash. This gives the rank's store that name for good. Its
 * functions stay ours. */
void rename_store_to_hash(void);

/* Stores the job data that a rank is sent when it connects. */
pmix_status_t store_first_job_info(const char *nspace, pmix_buffer_t *data);

/* As hash_fetch, for a hash in which copies of published values lie as internal ones. */
pmix_status_t fetch_from_copies(const struct fetch *request);

/* Whether libpmix is now working on a message from the server. It stores what a refresh brings just
 * as it does for PMIx_Store_internal, so only this tells them apart. */
bool handling_server_message(void);

/* Whether several gets are waiting for the server. For the progress thread only. */
bool several_gets_pending(void);

/* Finds the process that a group's name and rank stand for, as PMIx_Get does from PMIx 5 on. */
bool find_group_member(const pmix_proc_t *proc, pmix_proc_t *member);

/* Whether it is the one that libpmix keeps for the process. */
bool is_topology_of_libpmix(const pmix_topology_t *topology);

#endif

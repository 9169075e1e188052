/* Every change to job data after a job's registration. Each takes the same three steps: the gate
 * copies the unit into hash, hash makes the change, and the unit is published from hash. So hash
 * decides what the change means, and a segment that fails loses nothing. */
#ifndef SERVER_GLUE_UPDATES_H
#define SERVER_GLUE_UPDATES_H

#include "server_glue/job.h"

/* hash takes the array of a node, an app or a session for job data, whatever its scope. */
bool is_job_data(pmix_scope_t scope, const pmix_kval_t *pair);

/* These two need hash's lock. They stand for a module's store and cache_job_info. */
pmix_status_t store_job_value(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair);
pmix_status_t register_update(pmix_namespace_t *nspace, pmix_info_t info[], size_t count);

/* These are hooks: see adapter/hash.h. */
pmix_status_t store_job_info(const char *nspace, pmix_buffer_t *data);
pmix_status_t accept_reply(pmix_buffer_t *reply, pmix_list_t *passed);
pmix_status_t accept_update(pmix_buffer_t *update, pmix_status_t (*accept)(pmix_buffer_t *));
pmix_status_t add_job_data(const char *nspace, pmix_info_t info[], size_t count,
                           pmix_status_t (*add)(const char *, pmix_info_t[], size_t));
pmix_status_t add_session(uint32_t id, pmix_info_t info[], size_t count,
                          pmix_status_t (*add)(uint32_t, pmix_info_t[], size_t));

#endif

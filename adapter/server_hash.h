/* hash's module in a server, by libpmix's headers. */
#ifndef ADAPTER_SERVER_HASH_H
#define ADAPTER_SERVER_HASH_H

#include "adapter/libpmix.h"

#include "adapter/fence.h"
#include "adapter/hash.h"

/* A copy of the module from before we changed it. */
extern pmix_gds_base_module_t *const hash;

/* What the server wants to be called for. It may leave any out. */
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

/* The module that libpmix calls, or NULL if libpmix could not open hash. */
pmix_gds_base_module_t *hash_module(void);

void hash_wrap(const struct hooks *wanted);
void hash_unwrap(void);

/* Gives `twin` hash's present functions, but for those that libpmix calls on every module. */
void hash_share_functions(pmix_gds_base_module_t *twin);

/* Appends what hash sends every client of that job, less the data of each rank. The job must have
 * some value of its own, or hash prints an error. */
pmix_status_t hash_fetch_common_data(pmix_namespace_t *nspace, pmix_list_t *pairs);

/* Gives the job the value that libpmix gives it when its first rank connects, if none has yet. */
pmix_status_t hash_store_version(pmix_namespace_t *nspace);

/* Call it after each reply to a rank that connects. hash keeps its packed reply until the last
 * local rank has one, and would miss that moment if some ranks got theirs from us. */
void hash_expire_reply(pmix_namespace_t *nspace);

#endif

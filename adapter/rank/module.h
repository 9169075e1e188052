/* hash's module in a rank, without libpmix's headers. */
#ifndef ADAPTER_RANK_MODULE_H
#define ADAPTER_RANK_MODULE_H

#include "adapter/hash.h"

typedef pmix_status_t (*accept_fn)(pmix_buffer_t *data);

struct gds_module {
    const char *name;
    bool is_tsafe;
    pmix_status_t (*init)(pmix_info_t info[], size_t count);
    void (*finalize)(void);
    pmix_status_t (*assign_module)(pmix_info_t info[], size_t count, int *bid);
    void *cache_job_info, *register_job_info;
    pmix_status_t (*store_job_info)(const char *nspace, pmix_buffer_t *data);
    pmix_status_t (*store)(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *kval);
    void *store_modex;
    union {
        pmix_status_t (*plain)(const pmix_proc_t *, pmix_scope_t, bool, const char *, pmix_info_t[],
                               size_t, pmix_list_t *);
        pmix_status_t (*with_peer)(pmix_peer_t *, const pmix_proc_t *, pmix_scope_t, bool,
                                   const char *, pmix_info_t[], size_t, pmix_list_t *);
        pmix_status_t (*with_realm)(pmix_peer_t *, const pmix_proc_t *, pmix_scope_t, bool,
                                    const char *, pmix_info_t[], size_t, enum fetch_realm,
                                    pmix_list_t *);
    } fetch;
    void *setup_fork, *add_nspace;
    pmix_status_t (*del_nspace)(const char *nspace);
    union {
        struct {
            void *assemb_kvs_req;
            accept_fn accept_kvs_resp;
        } plain;
        struct {
            void *del_key, *assemb_kvs_req;
            pmix_status_t (*accept_kvs_resp)(pmix_buffer_t *reply, pmix_list_t *passed);
            void *fetch_arrays, *mark_modex_complete, *recv_modex_complete, *add_session;
            pmix_status_t (*del_session)(uint32_t id);
            void *pack_update;
            accept_fn accept_update;
            void *add_job_data;
        } with_updates;
        void *room[20]; /* also for functions that a later release adds */
    };
};

struct rank_hooks {
    pmix_status_t (*del_nspace)(const char *nspace);
    pmix_status_t (*store_job_info)(const char *nspace, pmix_buffer_t *data);
    pmix_status_t (*store)(const pmix_proc_t *proc, pmix_scope_t scope, struct pair *pair);
    pmix_status_t (*fetch)(const struct fetch *request);

    /* The server's answer to a get. hash_accept hands it on, with `passed` as it came. */
    pmix_status_t (*accept)(pmix_buffer_t *reply, pmix_list_t *passed);

    /* Only PMIx 7 has this. It is to make the same call of the function that it is given. */
    pmix_status_t (*accept_update)(pmix_buffer_t *update, accept_fn accept);
};

/* The module that libpmix calls, or NULL if libpmix has not opened hash. */
struct gds_module *hash_module(void);

/* Makes the functions of hash.h usable, and leaves the module as it is. */
void hash_remember(void);

void hash_wrap(const struct rank_hooks *wanted);
void hash_unwrap(void);

/* Gives `twin` hash's present functions, but for those that libpmix calls on every module. */
void hash_share_functions(struct gds_module *twin);

pmix_status_t hash_del_nspace(const char *nspace);

#endif

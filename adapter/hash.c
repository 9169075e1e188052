#include "adapter/hash.h"

#include "adapter/collected.h"

static pmix_gds_base_module_t original;
pmix_gds_base_module_t *const hash = &original;
static const struct hooks *hooks;

/* libpmix does not export the class of its own list entries before 7. */
typedef pmix_gds_base_active_module_t active_module_t;
static PMIX_CLASS_INSTANCE(active_module_t, pmix_list_item_t, NULL, NULL);

static pmix_gds_base_module_t *query_hash(int *priority)
{
    pmix_mca_base_module_t *module = NULL;
    pmix_mca_gds_hash_component.pmix_mca_query_component(&module, priority);
    return (pmix_gds_base_module_t *)module;
}

pmix_gds_base_module_t *hash_module(void)
{
    int priority;
    return query_hash(&priority);
}

pmix_status_t hash_activate(pmix_info_t info[], size_t count)
{
    /* Static, so that this cannot fail. The extra reference keeps libpmix from freeing it. */
    static active_module_t active;
    PMIX_CONSTRUCT(&active, active_module_t);
    PMIX_RETAIN(&active);
    active.module = query_hash(&active.pri);
    active.component = (pmix_gds_base_component_t *)&pmix_mca_gds_hash_component;
    pmix_list_append(&pmix_gds_globals.actives, &active.super);
    return active.module->init(info, count);
}

#if LIBPMIX_SERIES >= 700
#define WITH_REALM(argument) argument,
#else
#define WITH_REALM(argument)
#endif
#if LIBPMIX_RELEASE >= 50007
#define WITH_PEER(argument) argument,
#else
#define WITH_PEER(argument)
#endif

static pmix_status_t on_fetch(WITH_PEER(struct pmix_peer_t *peer) const pmix_proc_t *proc,
                              pmix_scope_t scope, bool copy, const char *key, pmix_info_t info[],
                              size_t count, WITH_REALM(pmix_realm_t realm) pmix_list_t *found)
{
    return hooks->fetch(&(struct fetch){WITH_PEER(.peer = peer).proc = proc, .scope = scope,
                                        .copy = copy, .key = key, .qualifiers = info,
                                        .count = count, WITH_REALM(.realm = realm).found = found});
}

pmix_status_t hash_fetch(const struct fetch *request)
{
    return original.fetch(WITH_PEER(request->peer) request->proc, request->scope, request->copy,
                          request->key, request->qualifiers, request->count,
                          WITH_REALM(request->realm) request->found);
}

pmix_status_t hash_fetch_rank(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                              pmix_list_t *found)
{
    pmix_proc_t proc;
    PMIX_LOAD_PROCID(&proc, nspace, rank);
    return hash_fetch(&(struct fetch){.peer = (struct pmix_peer_t *)pmix_globals.mypeer,
                                      .proc = &proc,
                                      .scope = scope,
                                      WITH_REALM(.realm = PMIX_REALM_JOB).found = found});
}

pmix_status_t hash_store(const char *nspace, pmix_rank_t rank, pmix_scope_t scope, const char *key,
                         pmix_value_t *value)
{
    pmix_proc_t proc;
    PMIX_LOAD_PROCID(&proc, nspace, rank);
    return original.store(&proc, scope, &(pmix_kval_t){.key = (char *)key, .value = value});
}

#if LIBPMIX_SERIES >= 700

pmix_status_t hash_accept(pmix_buffer_t *reply, pmix_list_t *passed)
{
    return original.accept_kvs_resp(reply, passed);
}

static pmix_status_t on_accept(pmix_buffer_t *reply, pmix_list_t *passed)
{
    return hooks->accept(reply, passed);
}

static pmix_status_t on_add_job_data(const char *nspace, pmix_info_t info[], size_t count)
{
    pmix_status_t status = original.add_job_data(nspace, info, count);
    hooks->job_data_changed(nspace);
    return status;
}

static pmix_status_t on_add_session(uint32_t id, pmix_info_t info[], size_t count)
{
    pmix_status_t status = original.add_session(id, info, count);
    hooks->job_data_changed(NULL);
    return status;
}

static void wrap_updates(pmix_gds_base_module_t *module)
{
    if (module->add_job_data != NULL)
        module->add_job_data = on_add_job_data;
    if (module->add_session != NULL)
        module->add_session = on_add_session;
}

static void drop_updates(pmix_gds_base_module_t *module)
{
    module->add_job_data = NULL;
    module->add_session = NULL;
    module->del_session = NULL;
}

void hash_take_name(void)
{
    pmix_client_globals.myserver->nptr->compat.gds = hash_module();
    pmix_client_globals.myserver->gds = hash_module();
}

#else

pmix_status_t hash_accept(pmix_buffer_t *reply, pmix_list_t *passed)
{
    (void)passed;
    return original.accept_kvs_resp(reply);
}

static pmix_status_t on_accept(pmix_buffer_t *reply)
{
    return hooks->accept(reply, NULL);
}

#define wrap_updates(module) (void)(module)
#define drop_updates(module) (void)(module)

void hash_take_name(void)
{
    pmix_client_globals.myserver->nptr->compat.gds = hash_module();
}

#endif

#define REPLACE(function) module->function = hooks->function ? hooks->function : original.function

void hash_wrap(const struct hooks *wanted)
{
    pmix_gds_base_module_t *module = hash_module();
    memcpy(&original, module, sizeof(original));
    hooks = wanted;
    REPLACE(assign_module);
    REPLACE(setup_fork);
    REPLACE(del_nspace);
    REPLACE(cache_job_info);
    REPLACE(register_job_info);
    REPLACE(store_job_info);
    REPLACE(store);
    if (hooks->fetch != NULL)
        module->fetch = on_fetch;
    if (hooks->accept != NULL)
        module->accept_kvs_resp = on_accept;
    if (hooks->store_collected != NULL)
        module->store_modex = collected_data_decoder(hooks->store_collected);
    if (hooks->job_data_changed != NULL)
        wrap_updates(module);
}

void hash_unwrap(void)
{
    if (hooks != NULL)
        memcpy(hash_module(), &original, sizeof(original));
    hooks = NULL;
}

void hash_share_functions(pmix_gds_base_module_t *twin)
{
    pmix_gds_base_module_t own = *twin;
    memcpy(twin, hash_module(), sizeof(*twin));
    twin->name = own.name;
    twin->init = own.init;
    twin->finalize = own.finalize;
    twin->assign_module = own.assign_module;
    twin->setup_fork = NULL;
    twin->add_nspace = NULL;
    twin->del_nspace = NULL;
    drop_updates(twin);
}

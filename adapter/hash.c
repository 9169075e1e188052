#include "adapter/hash.h"

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/selection.h"

static pmix_gds_base_module_t original;
pmix_gds_base_module_t *const hash = &original;
static const struct hooks *hooks;

static pmix_gds_base_module_t *wrapped;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int hash_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void hash_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

bool asks_for_shmstore(const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (PMIX_CHECK_KEY(&info[i], PMIX_GDS_MODULE))
            return names_shmstore(info[i].value.data.string) ||
                   is_offer_of_shmstore(info[i].value.data.string);
    return false;
}

/* hash may be a plugin itself, so no symbol leads to it. */
pmix_gds_base_module_t *hash_module(void)
{
    pmix_mca_base_module_t *module = NULL;
    pmix_mca_base_component_list_item_t *item;
    int priority;
    PMIX_LIST_FOREACH(item, &pmix_gds_base_framework.framework_components,
                      pmix_mca_base_component_list_item_t)
        if (strcmp(item->cli_component->pmix_mca_component_name, "hash") == 0)
            item->cli_component->pmix_mca_query_component(&module, &priority);
    return (pmix_gds_base_module_t *)module;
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

pmix_status_t hash_fetch_key(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                             const char *key, pmix_list_t *found)
{
    pmix_proc_t proc;
    PMIX_LOAD_PROCID(&proc, nspace, rank);
    return hash_fetch(&(struct fetch){.peer = (struct pmix_peer_t *)pmix_globals.mypeer,
                                      .proc = &proc,
                                      .key = key,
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

pmix_status_t hash_store_encoded(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                                 const char *key, struct ds_bytes bytes)
{
    pmix_value_t value;
    pmix_status_t status = decode_value(bytes, &value);
    if (status == PMIX_SUCCESS) {
        status = hash_store(nspace, rank, scope, key, &value);
        PMIX_VALUE_DESTRUCT(&value);
    }
    return status;
}

void hash_expire_reply(pmix_namespace_t *nspace)
{
    /* libpmix counts a reply once it is sent. Only from 7 on does hash allow for that. */
    size_t delivered = nspace->ndelivered + (LIBPMIX_SERIES >= 700);
    if (nspace->jobbkt != NULL && delivered == nspace->nlocalprocs &&
        !PMIX_PEER_IS_LAUNCHER(pmix_globals.mypeer)) {
        PMIX_RELEASE(nspace->jobbkt);
        nspace->jobbkt = NULL;
    }
}

/* hash takes the number of ranks, and a cached reply, from the namespace of the peer that it packs
 * for. So we name a peer that has neither. */
pmix_status_t hash_fetch_common_data(pmix_namespace_t *nspace, pmix_list_t *pairs)
{
    /* 4.2 picks an ancient layout for a namespace whose clients have not yet told their version. */
    __typeof__(nspace->version) version = nspace->version;
    nspace->version.major = PMIX_VERSION_MAJOR;
    nspace->version.minor = PMIX_VERSION_MINOR;

    pmix_namespace_t rankless = *nspace;
    rankless.nprocs = 0;
    rankless.nlocalprocs = 1;
    rankless.jobbkt = NULL;
    rankless.compat = pmix_globals.mypeer->nptr->compat;
    pmix_peer_t peer = *pmix_globals.mypeer;
    peer.nptr = &rankless;

    pmix_buffer_t reply;
    PMIX_CONSTRUCT(&reply, pmix_buffer_t);
    pmix_status_t status = original.register_job_info((struct pmix_peer_t *)&peer, &reply);
    nspace->version = version;
    char *name = NULL;
    if (status == PMIX_SUCCESS)
        status = unpack_from(&peer, &reply, &name, PMIX_STRING);
    if (status == PMIX_SUCCESS)
        status = unpack_kvals(&peer, &reply, pairs);
    free(name);
    PMIX_DESTRUCT(&reply);
    return status;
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
    return hooks->add_job_data(nspace, info, count, original.add_job_data);
}

static pmix_status_t on_add_session(uint32_t id, pmix_info_t info[], size_t count)
{
    HOLD_HASH_LOCK;
    pmix_status_t status = original.add_session(id, info, count);
    hooks->session_changed();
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

#endif

#define REPLACE(function) module->function = hooks->function ? hooks->function : original.function

void hash_wrap(const struct hooks *wanted)
{
    pmix_gds_base_module_t *module = wrapped = hash_module();
    if (module == NULL)
        return;
    memcpy(&original, module, sizeof(original));
    hooks = wanted;
    REPLACE(assign_module);
    REPLACE(setup_fork);
    REPLACE(add_nspace);
    REPLACE(del_nspace);
    REPLACE(cache_job_info);
    REPLACE(register_job_info);
    REPLACE(store_job_info);
    REPLACE(store);
    if (hooks->fetch != NULL)
        module->fetch = on_fetch;
    if (hooks->accept != NULL)
        module->accept_kvs_resp = on_accept;
    if (hooks->fence != NULL)
        module->store_modex = fence_decoder(hooks->fence);
    if (hooks->add_job_data != NULL)
        wrap_updates(module);
}

void hash_unwrap(void)
{
    if (hooks != NULL)
        memcpy(wrapped, &original, sizeof(original));
    hooks = NULL;
}

void hash_share_functions(pmix_gds_base_module_t *twin)
{
    pmix_gds_base_module_t own = *twin;
    memcpy(twin, wrapped, sizeof(*twin));
    twin->name = own.name;
    twin->init = own.init;
    twin->finalize = own.finalize;
    twin->assign_module = own.assign_module;
    twin->setup_fork = NULL;
    twin->add_nspace = NULL;
    twin->del_nspace = NULL;
    drop_updates(twin);
}

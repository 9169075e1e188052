#include "adapter/server_hash.h"

#include <assert.h>

#include "adapter/kval.h"

static pmix_gds_base_module_t original;
pmix_gds_base_module_t *const hash = &original;
static const struct hooks *hooks;

static pmix_gds_base_module_t *wrapped;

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
static_assert((int)FETCH_REALM_JOB == PMIX_REALM_JOB && (int)FETCH_REALM_APP == PMIX_REALM_APP &&
                  (int)FETCH_REALM_NODE == PMIX_REALM_NODE,
              "hash.h knows these without libpmix's headers");
#else
#define WITH_REALM(argument)
#endif
#if FETCH_HAS_PEER
#define WITH_PEER(argument) argument,
#else
#define WITH_PEER(argument)
#endif

static pmix_status_t on_fetch(WITH_PEER(struct pmix_peer_t *peer) const pmix_proc_t *proc,
                              pmix_scope_t scope, bool copy, const char *key, pmix_info_t info[],
                              size_t count, WITH_REALM(pmix_realm_t realm) pmix_list_t *found)
{
    return hooks->fetch(&(struct fetch){
        WITH_PEER(.peer = peer).proc = proc, .scope = scope, .copy = copy, .key = key,
        .qualifiers = info, .count = count, WITH_REALM(.realm = (int)realm).found = found});
}

pmix_status_t hash_fetch(const struct fetch *request)
{
    return original.fetch(WITH_PEER(request->peer) request->proc, request->scope, request->copy,
                          request->key, request->qualifiers, request->count,
                          WITH_REALM((int)request->realm) request->found);
}

pmix_status_t hash_store_kval(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *kval)
{
    return original.store(proc, scope, kval);
}

pmix_status_t hash_store_job_info(const char *nspace, pmix_buffer_t *data)
{
    return original.store_job_info(nspace, data);
}

pmix_status_t hash_store_version(pmix_namespace_t *nspace)
{
    pmix_info_t version = {PMIX_BFROPS_MODULE, .value = {PMIX_STRING, .data.string = PMIX_VERSION}};
    if (nspace->version_stored)
        return PMIX_SUCCESS;
    return original.cache_job_info((struct pmix_namespace_t *)nspace, &version, 1);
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
    return hooks->add_session(id, info, count, original.add_session);
}

static pmix_status_t on_accept_update(pmix_buffer_t *update)
{
    return hooks->accept_update(update, original.accept_update);
}

/* Jobs keep a session that has been deleted, so no segment changes. */
static pmix_status_t on_del_session(uint32_t id)
{
    HOLD_HASH_LOCK;
    return original.del_session(id);
}

/* It reads only the job's values and the session, which a server's hash always has. */
static pmix_status_t on_pack_update(struct pmix_peer_t *peer, pmix_buffer_t *update)
{
    HOLD_HASH_LOCK;
    return original.pack_update(peer, update);
}

static void wrap_updates(pmix_gds_base_module_t *module)
{
    if (module->add_job_data != NULL && hooks->add_job_data != NULL)
        module->add_job_data = on_add_job_data;
    if (module->add_session != NULL && hooks->add_session != NULL)
        module->add_session = on_add_session;
    if (module->accept_update != NULL && hooks->accept_update != NULL)
        module->accept_update = on_accept_update;
    if (module->del_session != NULL)
        module->del_session = on_del_session;
    if (module->pack_update != NULL)
        module->pack_update = on_pack_update;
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

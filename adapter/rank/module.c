#include "adapter/rank/module.h"

#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

#include "adapter/rank/private.h"
#include "loader/component.h"

static struct gds_module original, *wrapped;
static size_t module_size;
static const struct rank_hooks *hooks;

/* hash may be a plugin itself, so no symbol leads to it. */
struct gds_module *hash_module(void)
{
    void *module = NULL;
    int priority;
    for (void *item = NULL; (item = next_item(gds_components(), item)) != NULL;) {
        const struct mca_component *component = FIELD(struct mca_component *, item, item_size());
        if (strcmp(component->name, "hash") == 0)
            component->query(&module, &priority);
    }
    return module;
}

/* Nothing tells where the module ends. So we take all that fits, as far as its file is mapped. */
static size_t readable_size(const struct gds_module *module)
{
    size_t on_page = getpagesize() - (uintptr_t)module % getpagesize();
    Dl_info own, next;
    bool goes_on = on_page >= sizeof(*module) ||
                   (dladdr(module, &own) != 0 && dladdr((char *)module + on_page, &next) != 0 &&
                    own.dli_fbase == next.dli_fbase);
    return goes_on ? sizeof(*module) : on_page;
}

void hash_remember(void)
{
    wrapped = hash_module();
    module_size = readable_size(wrapped);
    memcpy(&original, wrapped, module_size);
}

pmix_status_t hash_fetch(const struct fetch *request)
{
#define ARGUMENTS                                                                                  \
    request->proc, request->scope, request->copy, request->key, request->qualifiers, request->count
    if (HASH_TAKES_UPDATES)
        return original.fetch.with_realm(request->peer, ARGUMENTS, request->realm, request->found);
    if (FETCH_HAS_PEER)
        return original.fetch.with_peer(request->peer, ARGUMENTS, request->found);
    return original.fetch.plain(ARGUMENTS, request->found);
}

pmix_status_t hash_store_kval(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *kval)
{
    return original.store(proc, scope, kval);
}

pmix_status_t hash_store_job_info(const char *nspace, pmix_buffer_t *data)
{
    return original.store_job_info(nspace, data);
}

pmix_status_t hash_accept(pmix_buffer_t *reply, pmix_list_t *passed)
{
    return HASH_TAKES_UPDATES ? original.with_updates.accept_kvs_resp(reply, passed)
                              : original.plain.accept_kvs_resp(reply);
}

pmix_status_t hash_del_nspace(const char *nspace)
{
    return original.del_nspace(nspace);
}

static pmix_status_t on_fetch_with_realm(pmix_peer_t *peer, const pmix_proc_t *proc,
                                         pmix_scope_t scope, bool copy, const char *key,
                                         pmix_info_t info[], size_t count, enum fetch_realm realm,
                                         pmix_list_t *found)
{
    return hooks->fetch(&(struct fetch){peer, proc, scope, copy, key, info, count, realm, found});
}

static pmix_status_t on_fetch_with_peer(pmix_peer_t *peer, const pmix_proc_t *proc,
                                        pmix_scope_t scope, bool copy, const char *key,
                                        pmix_info_t info[], size_t count, pmix_list_t *found)
{
    return on_fetch_with_realm(peer, proc, scope, copy, key, info, count, FETCH_REALM_JOB, found);
}

static pmix_status_t on_fetch(const pmix_proc_t *proc, pmix_scope_t scope, bool copy,
                              const char *key, pmix_info_t info[], size_t count, pmix_list_t *found)
{
    return on_fetch_with_peer(NULL, proc, scope, copy, key, info, count, found);
}

static pmix_status_t on_store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *kval)
{
    return hooks->store(proc, scope, pair_in(kval));
}

static pmix_status_t on_accept(pmix_buffer_t *reply)
{
    return hooks->accept(reply, NULL);
}

static pmix_status_t on_accept_update(pmix_buffer_t *update)
{
    return hooks->accept_update(update, original.with_updates.accept_update);
}

/* Jobs keep a session that has been deleted, so no owner changes. */
static pmix_status_t on_del_session(uint32_t id)
{
    HOLD_HASH_LOCK;
    return original.with_updates.del_session(id);
}

/* What follows the module is not ours to write, so this takes one function at a time. */
static void set_functions(const struct gds_module *source)
{
    wrapped->store_job_info = source->store_job_info;
    wrapped->store = source->store;
    wrapped->fetch = source->fetch;
    wrapped->del_nspace = source->del_nspace;
    if (!HASH_TAKES_UPDATES) {
        wrapped->plain.accept_kvs_resp = source->plain.accept_kvs_resp;
        return;
    }
    wrapped->with_updates.accept_kvs_resp = source->with_updates.accept_kvs_resp;
    if (original.with_updates.accept_update != NULL)
        wrapped->with_updates.accept_update = source->with_updates.accept_update;
    if (original.with_updates.del_session != NULL)
        wrapped->with_updates.del_session = source->with_updates.del_session;
}

void hash_wrap(const struct rank_hooks *wanted)
{
    hash_remember();
    hooks = wanted;
    struct gds_module ours = {.store_job_info = hooks->store_job_info,
                              .store = on_store,
                              .fetch.plain = on_fetch,
                              .del_nspace = hooks->del_nspace,
                              .plain.accept_kvs_resp = on_accept};
    if (FETCH_HAS_PEER)
        ours.fetch.with_peer = on_fetch_with_peer;
    if (HASH_TAKES_UPDATES) {
        ours.fetch.with_realm = on_fetch_with_realm;
        ours.with_updates.accept_kvs_resp = hooks->accept;
        ours.with_updates.accept_update = on_accept_update;
        ours.with_updates.del_session = on_del_session;
    }
    set_functions(&ours);
}

void hash_unwrap(void)
{
    set_functions(&original);
}

void hash_share_functions(struct gds_module *twin)
{
    struct gds_module own = *twin;
    memcpy(twin, wrapped, module_size);
    twin->name = own.name;
    twin->init = own.init;
    twin->finalize = own.finalize;
    twin->assign_module = own.assign_module;
    twin->setup_fork = twin->add_nspace = NULL;
    twin->del_nspace = NULL;
    if (HASH_TAKES_UPDATES) {
        twin->with_updates.add_job_data = twin->with_updates.add_session = NULL;
        twin->with_updates.del_session = NULL;
    }
}

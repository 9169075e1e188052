#include "adapter/builtin_stores.h"

#include <strings.h>

#include "adapter/server_hash.h"

enum {
    MAX_STORES = 4 /* no release has more than two */
};

static struct store {
    pmix_gds_base_module_t *module;
    pmix_gds_base_module_t original;
} stores_here[MAX_STORES];
static unsigned store_count;
static builtin_stores_fn stores_of; /* NULL until they are adopted */
static builtin_set broken;
static bool is_storing_fence;

/* Declares `store`. */
#define FOR_EACH_STORE(set)                                                                        \
    for (const struct store *store = stores_here; store < stores_here + store_count; store++)      \
        if (set_of(store) & (set))

#define ALL_STORES UINT_MAX

static builtin_set set_of(const struct store *store)
{
    return 1U << (store - stores_here);
}

static const struct store *first_of(builtin_set stores)
{
    return &stores_here[ffs((int)stores) - 1];
}

static void adopt(pmix_gds_base_module_t *module)
{
    struct store *store = &stores_here[store_count++];
    store->module = module;
    memcpy(&store->original, module, sizeof(*module));
    if (SHARED_STORES_ARE_DSTORE) {
        module->add_nspace = NULL;
        module->del_nspace = NULL;
    }
    /* libpmix gives a fence's data to the store of whichever rank entered it first. */
    if (LIBPMIX_SERIES >= 700)
        module->store_modex = hash_module()->store_modex;
}

#if LIBPMIX_SERIES >= 700

static pmix_status_t del_key(const pmix_proc_t *proc, const char *key)
{
    HOLD_HASH_LOCK;
    pmix_status_t status = hash->del_key != NULL ? hash->del_key(proc, key) : PMIX_SUCCESS;
    builtin_set stores = stores_of(proc->nspace, PMIX_RANK_WILDCARD);
    FOR_EACH_STORE(stores)
        if (status == PMIX_SUCCESS && store->original.del_key != NULL)
            status = store->original.del_key(proc, key);
    return status;
}

#define pass_on_calls(module) ((module)->del_key = del_key)

#elif LIBPMIX_SERIES == 500 && LIBPMIX_RELEASE < 50003

/* This tells a rank where its store has put a fence's data. */
static pmix_status_t mark_modex_complete(struct pmix_peer_t *peer, pmix_list_t *nspaces,
                                         pmix_buffer_t *reply)
{
    HOLD_HASH_LOCK;
    builtin_set store = stores_of(peer->nptr->nspace, peer->info->pname.rank);
    return (store != 0 ? &first_of(store)->original : hash)
        ->mark_modex_complete(peer, nspaces, reply);
}

#define pass_on_calls(module) ((module)->mark_modex_complete = mark_modex_complete)

#else
#define pass_on_calls(module) (void)(module)
#endif

void adopt_builtin_stores(builtin_stores_fn wanted)
{
    if (stores_of != NULL)
        return;
    stores_of = wanted;
    pass_on_calls(hash_module());
    pmix_gds_base_active_module_t *active;
    PMIX_LIST_FOREACH(active, &pmix_gds_globals.actives, pmix_gds_base_active_module_t)
        if (store_count < MAX_STORES && strcmp(active->module->name, "hash") != 0 &&
            strcmp(active->module->name, "shmstore") != 0)
            adopt(active->module);
}

void release_builtin_stores(void)
{
    FOR_EACH_STORE(ALL_STORES)
        memcpy(store->module, &store->original, sizeof(store->original));
    store_count = 0;
    broken = 0;
    stores_of = NULL;
}

builtin_set builtin_store_for(pmix_info_t info[], size_t count)
{
    builtin_set chosen = 0;
    int best, bid;
    hash->assign_module(info, count, &best);
    /* As in libpmix, a tie goes to the earlier store, and hash is the last. */
    FOR_EACH_STORE(ALL_STORES) {
        if (store->original.assign_module(info, count, &bid) == PMIX_SUCCESS &&
            (bid > best || (bid == best && chosen == 0))) {
            chosen = set_of(store);
            best = bid;
        }
    }
    return chosen;
}

const char *builtin_store_name(builtin_set stores)
{
    return stores != 0 ? first_of(stores)->original.name : "hash";
}

void builtin_add_nspace(const char *nspace, uint32_t local_ranks, pmix_info_t info[], size_t count)
{
    FOR_EACH_STORE(SHARED_STORES_ARE_DSTORE ? ALL_STORES : 0)
        store->original.add_nspace(nspace, local_ranks, info, count);
}

void builtin_del_nspace(const char *nspace)
{
    FOR_EACH_STORE(SHARED_STORES_ARE_DSTORE ? ALL_STORES : 0)
        store->original.del_nspace(nspace);
}

/* dstore keeps its lock when it fails, so the next call would stop the server for good. */
static pmix_status_t noting_failure(builtin_set store, pmix_status_t status)
{
    if (SHARED_STORES_ARE_DSTORE && status != PMIX_SUCCESS)
        broken |= store;
    return status;
}

pmix_status_t builtin_register_job_info(builtin_set store, bool is_filled, pmix_peer_t *peer,
                                        pmix_buffer_t *reply)
{
    if (store & broken)
        return PMIX_ERR_OUT_OF_RESOURCE;
    /* dstore fills itself only for what it takes to be the job's first rank. */
    size_t delivered = peer->nptr->ndelivered;
    peer->nptr->ndelivered = is_filled;
#if LIBPMIX_SERIES >= 700
    peer->gds = first_of(store)->module;
#endif
    pmix_status_t status = noting_failure(
        store, first_of(store)->original.register_job_info((struct pmix_peer_t *)peer, reply));
    peer->nptr->ndelivered = delivered;
    /* libpmix would add the nodes, apps and sessions itself, but takes this peer for one of hash.
     * From 4.2.3 on, it adds those of the server's own namespace. */
    if (SHARED_STORES_ARE_DSTORE && status == PMIX_SUCCESS)
        status = hash->fetch_arrays(LIBPMIX_RELEASE >= 40203 ? pmix_globals.mypeer : peer, reply);
    return status;
}

pmix_status_t builtin_store(builtin_set stores, const pmix_proc_t *proc, pmix_scope_t scope,
                            pmix_kval_t *pair)
{
    pmix_status_t status = stores & broken ? PMIX_ERR_OUT_OF_RESOURCE : PMIX_SUCCESS;
    FOR_EACH_STORE(SHARED_STORES_ARE_DSTORE ? stores : 0)
        if (status == PMIX_SUCCESS && store->original.store != NULL)
            status = noting_failure(set_of(store), store->original.store(proc, scope, pair));
    return status;
}

static builtin_set stores_in_fence(const struct fence_call *call)
{
    if (call->only_nspace != NULL)
        return stores_of(call->only_nspace, PMIX_RANK_WILDCARD);
    builtin_set stores = 0;
    pmix_server_caddy_t *rank;
    PMIX_LIST_FOREACH(rank, &call->tracker->local_cbs, pmix_server_caddy_t)
        stores |= stores_of(rank->peer->nptr->nspace, PMIX_RANK_WILDCARD);
    return stores;
}

pmix_status_t builtin_store_fence(const struct fence_call *call)
{
    builtin_set stores = SHARED_STORES_TAKE_FENCES && store_count != 0 ? stores_in_fence(call) : 0;
    pmix_status_t status = stores & broken ? PMIX_ERR_OUT_OF_RESOURCE : PMIX_SUCCESS;
    is_storing_fence = SHARED_STORES_ARE_DSTORE;
    FOR_EACH_STORE(stores)
        if (status == PMIX_SUCCESS)
            status = repeat_fence_call(call, store->original.store_modex);
    is_storing_fence = false;
    return status;
}

bool builtin_is_storing_fence(void)
{
    return is_storing_fence;
}

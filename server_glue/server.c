#include "server_glue/server.h"

#include "adapter/message.h"
#include "adapter/peer_choice.h"
#include "adapter/selection.h"
#include "server_glue/connection.h"
#include "server_glue/deferred.h"
#include "server_glue/descriptors.h"
#include "server_glue/environment.h"
#include "server_glue/fallback.h"
#include "server_glue/handover.h"
#include "server_glue/job_data.h"
#include "server_glue/job_log.h"
#include "server_glue/log_writer.h"
#include "server_glue/modex.h"
#include "server_glue/registration.h"

static const char *address; /* NULL if we do not serve */
static pid_t server_pid;

/* Every peer gets hash's module, with our functions in it. So libpmix treats all alike, and it does
 * not matter that each connection overwrites its namespace's module. */
static pmix_status_t assign_module(pmix_info_t info[], size_t count, int *bid)
{
    adopt_builtin_stores(builtin_stores_of);
    note_peer_choice(info, count);
    *bid = WINNING_BID;
    return PMIX_SUCCESS;
}

/* Slurm prepares a task in a forked child, which lacks the segment and may find the lock held. */
static bool is_forked_child(void)
{
    return getpid() != server_pid;
}

static pmix_status_t setup_fork(const pmix_proc_t *proc, char ***environment)
{
    if (!is_forked_child()) {
        HOLD_HASH_LOCK;
        struct job *job = job_named(proc->nspace);
        if (job != NULL)
            job->started_ranks++;
    }
    return prepare_environment(environment, address);
}

/* libpmix calls this for every registration but an update, just before cache_job_info. */
static pmix_status_t add_nspace(const char *nspace, uint32_t local_ranks, pmix_info_t info[],
                                size_t count)
{
    HOLD_HASH_LOCK;
    struct job *job = job_named(nspace);
    builtin_add_nspace(nspace, local_ranks, info, count);
    if (job != NULL) {
        job->local_size = local_ranks;
        if (local_ranks != 0)
            make_way_for_ranks(job);
    }
    return hash->add_nspace(nspace, local_ranks, info, count);
}

static pmix_status_t on_connection(struct pmix_peer_t *peer, pmix_buffer_t *reply)
{
    handover_catch_up();
    pmix_status_t status = register_job_info(peer, reply);
    hash_expire_reply(peer->nptr);
    return status;
}

/* Ranks that are still running keep what they have mapped. NULL is every namespace. */
static void end_jobs(const char *nspace)
{
    for (struct job *job = jobs, *next; job != NULL; job = next) {
        next = job->next;
        if (nspace == NULL || strcmp(job->nspace->nspace, nspace) == 0) {
            report_fallbacks(job);
            log_job(job);
            job_free(job);
        }
    }
}

static pmix_status_t del_nspace(const char *nspace)
{
    HOLD_HASH_LOCK;
    end_jobs(nspace);
    builtin_del_nspace(nspace);
    return hash->del_nspace(nspace);
}

static bool prepare_for_update(struct job *job, const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; job != NULL && i < count; i++)
        if (!prepare_for_job_value(job, info[i].key, &info[i].value))
            return false;
    return true;
}

static pmix_status_t publish_update(struct job *job, const pmix_info_t info[], size_t count,
                                    pmix_status_t status)
{
    if (job == NULL)
        return status;
    if (status == PMIX_SUCCESS)
        publish_job_values(job, info, count);
    else
        publish_job_data(job); /* hash may have taken some of it */
    flush_or_fall_back(job);
    return status;
}

static bool is_first_registration(const pmix_namespace_t *nspace)
{
    for (const struct job *job = jobs; job != NULL; job = job->next)
        if (job->nspace == nspace)
            return false;
    return nspace->nlocalprocs != SIZE_MAX;
}

static pmix_status_t register_job(pmix_namespace_t *nspace, pmix_info_t info[], size_t count)
{
    uint64_t start = ds_now_ns();
    struct job *job = job_for(nspace);
    if (job == NULL)
        return hash->cache_job_info((struct pmix_namespace_t *)nspace, info, count);
    /* A size says that hash has data on the job already, from another job's connect for one. */
    pmix_status_t status =
        nspace->nprocs != 0 ? PMIX_ERR_TAKE_NEXT_OPTION : register_into_segment(job, info, count);
    if (status == PMIX_ERR_TAKE_NEXT_OPTION)
        status = hash->cache_job_info((struct pmix_namespace_t *)nspace, info, count);
    flush_or_fall_back(job);
    if (job->local_size != 0)
        make_way_for_ranks(job);
    job->registration_ns = ds_now_ns() - start;
    /* Should its ranks come here later, that registration counts as the first. */
    if (job->local_size == 0 && job->writer == NULL)
        job_free(job);
    return status;
}

static pmix_status_t cache_job_info(struct pmix_namespace_t *opaque, pmix_info_t info[],
                                    size_t count)
{
    HOLD_HASH_LOCK;
    pmix_namespace_t *nspace = (pmix_namespace_t *)opaque;
    if (is_first_registration(nspace))
        return register_job(nspace, info, count);
    struct job *job = job_with_segment(nspace->nspace);
    return prepare_for_update(job, info, count)
               ? publish_update(job, info, count, hash->cache_job_info(opaque, info, count))
               : PMIX_ERR_NOMEM;
}

static pmix_status_t add_job_data(const char *nspace, pmix_info_t info[], size_t count,
                                  pmix_status_t (*add)(const char *, pmix_info_t[], size_t))
{
    HOLD_HASH_LOCK;
    struct job *job = job_with_segment(nspace);
    return prepare_for_update(job, info, count)
               ? publish_update(job, info, count, add(nspace, info, count))
               : PMIX_ERR_NOMEM;
}

static void session_changed(void)
{
    for (struct job *job = jobs; job != NULL; job = job->next) {
        if (job->writer != NULL)
            publish_common_data(job);
        flush_or_fall_back(job);
    }
}

static pmix_status_t store_job_info(const char *nspace, pmix_buffer_t *data)
{
    HOLD_HASH_LOCK;
    struct job *job = job_with_segment(nspace);
    if (job != NULL && !copy_all_job_data(job))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = hash->store_job_info(nspace, data);
    if (job != NULL) {
        publish_job_data(job);
        flush_or_fall_back(job);
    }
    return status;
}

static pmix_status_t store_job_value(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                                     pmix_kval_t *pair)
{
    const pmix_value_t *value = scope == PMIX_INTERNAL ? pair->value : NULL;
    pmix_status_t status = prepare_for_job_value(job, pair->key, value)
                               ? hash->store(proc, scope, pair)
                               : PMIX_ERR_NOMEM;
    if (status == PMIX_SUCCESS)
        publish_job_value(job, proc->rank, pair->key, value);
    return status;
}

static pmix_status_t store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    HOLD_HASH_LOCK;
    if (builtin_is_storing_fence())
        return PMIX_SUCCESS;
    struct job *job = pair->key != NULL ? job_named(proc->nspace) : NULL;
    bool is_job_data = scope == PMIX_INTERNAL || deleted_scope(scope) == PMIX_INTERNAL;
    if (job == NULL || (is_job_data && job->writer == NULL))
        return hash->store(proc, scope, pair);
    pmix_status_t status =
        is_job_data ? store_job_value(job, proc, scope, pair) : modex_store(job, proc, scope, pair);
    flush_or_fall_back(job);
    return status;
}

static pmix_status_t fetch(const struct fetch *request)
{
    if (is_forked_child())
        return hash_fetch(request);
    HOLD_HASH_LOCK;
    struct job *job = job_with_segment(request->proc->nspace);
    if (job == NULL)
        return hash_fetch(request);
    if (fetch_deferred_value(job, request))
        return PMIX_SUCCESS;
    return copy_job_data_for(job, request) ? modex_fetch(job, request) : PMIX_ERR_NOMEM;
}

void server_start(const struct server_options *options)
{
    static const struct hooks declining = {.setup_fork = setup_fork};
    static const struct hooks serving = {
        .assign_module = assign_module,
        .setup_fork = setup_fork,
        .add_nspace = add_nspace,
        .del_nspace = del_nspace,
        .cache_job_info = cache_job_info,
        .register_job_info = on_connection,
        .store_job_info = store_job_info,
        .store = store,
        .fetch = fetch,
        .fence = &modex_fence_hooks,
        .add_job_data = add_job_data,
        .session_changed = session_changed,
    };
    struct ds_error error;
    server_options = *options;
    server_pid = getpid();
    address = handover_start(&error);
    if (address == NULL)
        say("the server on %s uses libpmix's own stores: %s; %s", pmix_globals.hostname, error.text,
            fallback_causes[error.cause].cure);
    hash_wrap(address != NULL ? &serving : &declining);
}

void server_stop(void)
{
    if (address != NULL)
        handover_stop();
    HOLD_HASH_LOCK;
    hash_unwrap();
    release_builtin_stores();
    forget_peer_choices();
    address = NULL;
    end_jobs(NULL);
    drain_log();
}

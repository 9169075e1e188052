#include "server_glue/server.h"

#include "adapter/message.h"
#include "adapter/peer_choice.h"
#include "adapter/selection.h"
#include "joblog/declined_jobs.h"
#include "server_glue/audit.h"
#include "server_glue/connection.h"
#include "server_glue/descriptors.h"
#include "server_glue/environment.h"
#include "server_glue/fallback.h"
#include "server_glue/fetch.h"
#include "server_glue/handover.h"
#include "server_glue/heap.h"
#include "server_glue/job_log.h"
#include "server_glue/modex.h"
#include "server_glue/registration.h"
#include "server_glue/sessions.h"
#include "server_glue/topology.h"
#include "server_glue/updates.h"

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
    if (is_forked_child())
        return prepare_environment(environment, address, job_named(proc->nspace));
    HOLD_HASH_LOCK;
    struct job *job = job_named(proc->nspace);
    if (job != NULL)
        job->started_ranks++;
    return prepare_environment(environment, address, job);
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
        return register_update(nspace, info, count);
    /* A size says that hash has data on the job already, from another job's connect for one. */
    pmix_status_t status = PMIX_ERR_TAKE_NEXT_OPTION;
    if (nspace->nprocs != 0)
        job->registration_obstacle = "data on the job that came before it";
    else
        status = register_into_segment(job, info, count);
    if (status == PMIX_ERR_TAKE_NEXT_OPTION)
        status = register_update(nspace, info, count);
    else
        share_session_changes(info, count);
    flush_segment(job);
    if (job->local_size != 0)
        make_way_for_ranks(job);
    job->registration_ns = ds_now_ns() - start;
    trim_heap_after_registration(nspace->nprocs);
    /* Should its ranks come here later, that registration counts as the first. */
    if (job->local_size == 0 && !job_has_segment(job))
        job_free(job);
    return status;
}

static pmix_status_t cache_job_info(struct pmix_namespace_t *opaque, pmix_info_t info[],
                                    size_t count)
{
    HOLD_HASH_LOCK;
    pmix_namespace_t *nspace = (pmix_namespace_t *)opaque;
    pmix_status_t status = is_first_registration(nspace) ? register_job(nspace, info, count)
                                                         : register_update(nspace, info, count);
    audit_jobs();
    return status;
}

static pmix_status_t store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    HOLD_HASH_LOCK;
    if (builtin_is_storing_fence())
        return PMIX_SUCCESS;
    if (pair->key == NULL)
        return hash->store(proc, scope, pair);
    pmix_status_t status = is_job_data(scope, pair) ? store_job_value(proc, scope, pair)
                                                    : modex_store(proc, scope, pair);
    audit_jobs();
    return status;
}

static pmix_status_t fetch(const struct fetch *request)
{
    if (is_forked_child())
        return hash_fetch(request);
    HOLD_HASH_LOCK;
    struct job *job = job_with_segment(request->proc->nspace);
    return job != NULL ? fetch_in_server(job, request) : hash_fetch(request);
}

static pmix_status_t assign_declined(pmix_info_t info[], size_t count, int *bid)
{
    note_declined_connection();
    return hash->assign_module(info, count, bid);
}

static pmix_status_t add_declined(const char *nspace, uint32_t local_ranks, pmix_info_t info[],
                                  size_t count)
{
    note_declined_job(nspace, local_ranks, info, count);
    return hash->add_nspace(nspace, local_ranks, info, count);
}

static pmix_status_t del_declined(const char *nspace)
{
    end_declined_jobs(nspace);
    return hash->del_nspace(nspace);
}

static void decline(const struct ds_error *error, const pmix_info_t info[], size_t count)
{
    static const struct hooks declining = {
        .assign_module = assign_declined,
        .setup_fork = setup_fork,
        .add_nspace = add_declined,
        .del_nspace = del_declined,
    };
    say("the server on %s uses libpmix's own stores: %s; %s", pmix_globals.hostname, error->text,
        fallback_causes[error->cause].cure);
    start_declined_jobs(server_options.log, &(struct decline){.release = LIBPMIX_RELEASE,
                                                              .cause = error->cause,
                                                              .detail = error->text});
    note_server_info(info, count);
    hash_wrap(&declining);
}

void server_start(const struct server_options *options, const pmix_info_t info[], size_t count)
{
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
        .accept = accept_reply,
        .add_job_data = add_job_data,
        .add_session = add_session,
        .accept_update = accept_update,
    };
    struct ds_error error;
    server_options = *options;
    server_pid = getpid();
    topology_start(options->shares_topology);
    address = handover_start(&error);
    if (address != NULL)
        hash_wrap(&serving);
    else
        decline(&error, info, count);
}

void server_stop(void)
{
    if (address != NULL)
        handover_stop();
    topology_stop();
    HOLD_HASH_LOCK;
    hash_unwrap();
    release_builtin_stores();
    forget_peer_choices();
    stop_trimming_heap();
    address = NULL;
    end_jobs(NULL);
    end_declined_jobs(NULL);
    drain_log();
}

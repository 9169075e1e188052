#include "server_glue/server.h"

#include "adapter/message.h"
#include "adapter/selection.h"
#include "server_glue/environment.h"
#include "server_glue/greeting.h"
#include "server_glue/handout.h"
#include "server_glue/job_data.h"
#include "server_glue/modex.h"

static const char *address; /* NULL if we do not serve */

/* Every peer gets hash's module, with our functions in it. So libpmix treats all alike, and it does
 * not matter that each connection overwrites its namespace's module. */
static pmix_status_t assign_module(pmix_info_t info[], size_t count, int *bid)
{
    if (asks_for_shmstore(info, count)) {
        *bid = WINNING_BID;
        return PMIX_SUCCESS;
    }
    void_all_tickets();
    return hash->assign_module(info, count, bid);
}

static pmix_status_t setup_fork(const pmix_proc_t *proc, char ***environment)
{
    (void)proc;
    return prepare_environment(environment, address);
}

static pmix_status_t del_nspace(const char *nspace)
{
    job_forget(nspace);
    return hash->del_nspace(nspace);
}

static void job_data_changed(const char *nspace)
{
    for (struct job *job = jobs; job != NULL; job = job->next) {
        if (job->writer != NULL && (nspace == NULL || strcmp(job->nspace->nspace, nspace) == 0)) {
            publish_job_data(job);
            job_flush_or_report(job);
        }
    }
}

static pmix_status_t cache_job_info(struct pmix_namespace_t *opaque, pmix_info_t info[],
                                    size_t count)
{
    pmix_status_t status = hash->cache_job_info(opaque, info, count);
    const char *nspace = ((pmix_namespace_t *)opaque)->nspace;
    struct job *job = job_with_segment(nspace);
    /* libpmix adds this at every job's first connection. */
    if (job != NULL && count == 1 && PMIX_CHECK_KEY(info, PMIX_BFROPS_MODULE)) {
        publish_job_value(job, PMIX_RANK_WILDCARD, info->key, &info->value);
        job_flush_or_report(job);
    } else {
        job_data_changed(nspace);
    }
    return status;
}

static pmix_status_t store_job_info(const char *nspace, pmix_buffer_t *data)
{
    pmix_status_t status = hash->store_job_info(nspace, data);
    job_data_changed(nspace);
    return status;
}

static pmix_status_t store_job_value(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                                     pmix_kval_t *pair)
{
    pmix_status_t status = hash->store(proc, scope, pair);
    if (status == PMIX_SUCCESS)
        publish_job_value(job, proc->rank, pair->key, scope == PMIX_INTERNAL ? pair->value : NULL);
    return status;
}

static pmix_status_t store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    struct job *job = pair->key != NULL ? job_with_segment(proc->nspace) : NULL;
    if (job == NULL)
        return hash->store(proc, scope, pair);
    pmix_status_t status = scope == PMIX_INTERNAL || deleted_scope(scope) == PMIX_INTERNAL
                               ? store_job_value(job, proc, scope, pair)
                               : modex_store(job, proc, scope, pair);
    job_flush_or_report(job);
    return status;
}

static pmix_status_t store_collected(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    struct job *job;
    if (proc == NULL) {
        for (job = jobs; job != NULL; job = job->next)
            job_flush_or_report(job);
        return PMIX_SUCCESS;
    }
    job = pair->key != NULL ? job_with_segment(proc->nspace) : NULL;
    return job != NULL ? modex_store(job, proc, scope, pair) : hash->store(proc, scope, pair);
}

void server_start(const struct server_options *options)
{
    static const struct hooks declining = {.setup_fork = setup_fork};
    static const struct hooks serving = {
        .assign_module = assign_module,
        .setup_fork = setup_fork,
        .del_nspace = del_nspace,
        .cache_job_info = cache_job_info,
        .register_job_info = greet,
        .store_job_info = store_job_info,
        .store = store,
        .fetch = modex_fetch,
        .store_collected = store_collected,
        .job_data_changed = job_data_changed,
    };
    struct ds_error error;
    address = handout_start(options, &error);
    if (address == NULL)
        say("the server on %s uses hash: %s", pmix_globals.hostname, error.text);
    hash_wrap(address != NULL ? &serving : &declining);
}

void server_stop(void)
{
    hash_unwrap();
    if (address != NULL)
        handout_stop();
    address = NULL;
    job_forget(NULL);
}

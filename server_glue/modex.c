#include "server_glue/modex.h"

#include <sys/param.h>

#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/deferred.h"
#include "server_glue/fallback.h"
#include "server_glue/job_data.h"
#include "server_glue/qualified.h"

/* A fence over two jobs can bring a number beyond the job's size. */
static bool is_rank_of(const struct job *job, pmix_rank_t rank)
{
    return job->nspace->nprocs != 0 ? rank < job->nspace->nprocs : PMIX_RANK_IS_VALID(rank);
}

static pmix_status_t delete_value(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                                  pmix_kval_t *pair)
{
    pmix_status_t status = hash->store(proc, scope, pair);
    for (enum table table = TABLE_REMOTE; table <= TABLE_LOCAL; table++) {
        if (deleted_scope(scope) != (table == TABLE_LOCAL ? PMIX_REMOTE : PMIX_LOCAL)) {
            job_remove(job, table, proc->rank, pair->key);
            withdraw_qualified(job, table, proc->rank, pair->key);
        }
    }
    job_remove(job, TABLE_RANK, proc->rank, pair->key); /* as hash does */
    return status;
}

static void publish_put(struct job *job, enum table table, pmix_rank_t rank, const char *key,
                        const pmix_value_t *value)
{
    if (key_is_qualified_value(key))
        publish_qualified(job, table, rank, value);
    else
        job_put(job, table, rank, key, value);
}

pmix_status_t modex_store(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                          pmix_kval_t *pair)
{
    if (deleted_scope(scope) != PMIX_SCOPE_UNDEF)
        return delete_value(job, proc, scope, pair);
    if (!is_rank_of(job, proc->rank) || pair->value == NULL)
        return hash->store(proc, scope, pair);
    const char *key = pair->key;
    const pmix_value_t *value = pair->value;
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    if (key_is_qualified_value(key) && count == 1) { /* without a qualifier, it is a plain value */
        key = infos->key;
        value = &infos->value;
    }
    bool qualified = key_is_qualified_value(key) && count > 1;
    if (!qualified && key_kind(key) & KIND_CONTAINER)
        return prepare_for_job_value(job, key, value) ? hash->store(proc, scope, pair)
                                                      : PMIX_ERR_NOMEM;

    bool local = local_rank(job->nspace, proc->rank) != NULL;
    bool in_hash = local || qualified || scope != PMIX_REMOTE;
    pmix_status_t status = in_hash ? hash->store(proc, scope, pair) : PMIX_SUCCESS;
    if (status == PMIX_SUCCESS &&
        (scope == PMIX_GLOBAL || scope == (local ? PMIX_LOCAL : PMIX_REMOTE)))
        publish_put(job, local ? TABLE_LOCAL : TABLE_REMOTE, proc->rank, key, value);
    /* A rank that has moved to this node replaces what it put on its former one. */
    if (status == PMIX_SUCCESS && local && qualified)
        remove_all_qualified(job, TABLE_REMOTE, proc->rank);
    else if (status == PMIX_SUCCESS && local)
        job_remove(job, TABLE_REMOTE, proc->rank, key);
    if (!job->failed)
        return status;
    /* Falling back copies the segment's values into hash, and this one is newer. */
    flush_or_fall_back(job);
    return hash->store(proc, scope, pair);
}

static bool mark_local_ranks(struct job *job)
{
    job->local_ranks = calloc(howmany(job->nspace->nprocs, NBBY), 1);
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &job->nspace->ranks, pmix_rank_info_t)
        if (job->local_ranks != NULL && info->pname.rank < job->nspace->nprocs)
            setbit(job->local_ranks, info->pname.rank);
    return job->local_ranks != NULL;
}

static void *begin_rank(const pmix_proc_t *proc)
{
    struct job *job = job_with_segment(proc->nspace);
    if (job != NULL && job->fence_start == 0)
        job->fence_start = ds_now_ns();
    bool remote = job != NULL && proc->rank < job->nspace->nprocs &&
                  (job->local_ranks != NULL || mark_local_ranks(job)) &&
                  !isset(job->local_ranks, proc->rank);
    return remote ? job : NULL;
}

static bool store_encoded(void *target, pmix_rank_t rank, const char *key, struct ds_bytes bytes)
{
    struct job *job = target;
    if (key_is_reserved(key) && key_kind(key) & KIND_CONTAINER)
        return false;
    job_put_encoded(job, TABLE_REMOTE, rank, key, bytes);
    return !job->failed;
}

static pmix_status_t store_from_fence(const pmix_proc_t *proc, pmix_scope_t scope,
                                      pmix_kval_t *pair)
{
    struct job *job = pair->key != NULL ? job_with_segment(proc->nspace) : NULL;
    return job != NULL ? modex_store(job, proc, scope, pair) : hash->store(proc, scope, pair);
}

static void flush_fence(void)
{
    for (struct job *job = jobs; job != NULL; job = job->next) {
        free(job->local_ranks);
        job->local_ranks = NULL;
        flush_or_fall_back(job);
        job->fence_ns += job->fence_start != 0 ? ds_now_ns() - job->fence_start : 0;
        job->fence_start = 0;
    }
}

const struct fence_hooks modex_fence_hooks = {begin_rank, store_encoded, store_from_fence,
                                              flush_fence};

static bool hash_has_remote_values(const pmix_proc_t *proc)
{
    pmix_list_t found;
    PMIX_CONSTRUCT(&found, pmix_list_t);
    hash_fetch_rank(proc->nspace, proc->rank, PMIX_REMOTE, &found);
    bool any = !pmix_list_is_empty(&found);
    PMIX_LIST_DESTRUCT(&found);
    return any;
}

/* Only the usual requests are answered from the segment. For the rest, hash is brought up to date
 * and asked, so that their meaning stays its own. */
static pmix_status_t fetch_remote_rank(struct job *job, const struct fetch *request)
{
    struct ds_segment segment = job_segment(job);
    pmix_rank_t rank = request->proc->rank;
    bool usual = request->scope == PMIX_REMOTE && !fetch_is_qualified(request) &&
                 !fetch_has_directive(request, PMIX_SESSION_INFO);
    struct ds_bytes bytes;
    if (request->key != NULL) {
        if (key_is_qualified_value(request->key) ||
            ds_lookup(segment, TABLE_REMOTE, rank, request->key, &bytes) != DS_FOUND)
            return hash_fetch(request);
        if (usual)
            return append_decoded(request->found, request->key, bytes);
    } else if (usual && !hash_has_remote_values(request->proc)) {
        if (!walk_row(segment, TABLE_REMOTE, rank, append_entry, request->found))
            return PMIX_ERR_NOMEM;
        return pmix_list_is_empty(request->found) ? hash_fetch(request) : PMIX_SUCCESS;
    }
    return copy_remote_values(job, rank) ? hash_fetch(request) : PMIX_ERR_NOMEM;
}

pmix_status_t modex_fetch(struct job *job, const struct fetch *request)
{
    pmix_rank_t rank = request->proc->rank;
    if (request->scope == PMIX_INTERNAL)
        return hash_fetch(request);
    if (PMIX_RANK_IS_VALID(rank))
        return fetch_remote_rank(job, request);
    bool needs_values = rank == PMIX_RANK_UNDEF && !fetch_names_realm(request) &&
                        (request->key == NULL ||
                         find_first_row(job_segment(job), TABLE_REMOTE, request->key, &rank));
    return !needs_values || copy_remote_values(job, rank) ? hash_fetch(request) : PMIX_ERR_NOMEM;
}

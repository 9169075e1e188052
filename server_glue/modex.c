#include "server_glue/modex.h"

#include <sys/param.h>

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/qualified.h"
#include "server_glue/audit.h"
#include "server_glue/connection.h"
#include "server_glue/fallback.h"
#include "server_glue/fetch.h"
#include "server_glue/qualified.h"
#include "server_glue/updates.h"

enum {
    /* A table takes room for every row up to its last, and no size vouches for these numbers. */
    MAX_RANKS_WITHOUT_JOB_SIZE = 1 << 18,
    /* Two copies of less are not worth reading a fence twice. */
    MIN_SEGMENT_TO_ANNOUNCE = 1 << 20,
};

/* A fence over two jobs can bring a number beyond the job's size. */
static bool is_rank_of(const struct job *job, pmix_rank_t rank)
{
    return rank < (job->nspace->nprocs ?: MAX_RANKS_WITHOUT_JOB_SIZE);
}

static pmix_status_t delete_value(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                                  pmix_kval_t *pair)
{
    /* hash deletes the key from the rank's job data too. */
    if (!gate_copy_rank_data(&job->gate, job_segment(job), proc->rank))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = hash->store(proc, scope, pair);
    for (enum table table = TABLE_REMOTE; table <= TABLE_LOCAL; table++) {
        if (deleted_scope(scope) != (table == TABLE_LOCAL ? PMIX_REMOTE : PMIX_LOCAL)) {
            job_remove(job, table, proc->rank, pair->key);
            withdraw_qualified(job, table, proc->rank, pair->key);
        }
    }
    job_remove(job, TABLE_RANK, proc->rank, pair->key);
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

static bool is_visible_here(bool from_local_rank, pmix_scope_t scope)
{
    return scope == PMIX_GLOBAL || scope == (from_local_rank ? PMIX_LOCAL : PMIX_REMOTE);
}

static pmix_status_t store_value(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                                 pmix_kval_t *pair)
{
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
        return hash->store(proc, scope, pair);

    bool local = local_rank(job->nspace, proc->rank) != NULL;
    if (local || qualified || scope != PMIX_REMOTE || !encodes_exactly(value)) {
        pmix_status_t status = hash->store(proc, scope, pair);
        if (status != PMIX_SUCCESS)
            return status;
    }
    if (is_visible_here(local, scope))
        publish_put(job, local ? TABLE_LOCAL : TABLE_REMOTE, proc->rank, key, value);
    /* A rank that has moved to this node replaces what it put on its former one. */
    if (local && qualified)
        remove_all_qualified(job, TABLE_REMOTE, proc->rank);
    else if (local)
        job_remove(job, TABLE_REMOTE, proc->rank, key);
    return PMIX_SUCCESS;
}

/* The job may be NULL. Leaves the flush to the caller. */
static pmix_status_t store_put(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                               pmix_kval_t *pair)
{
    if (job == NULL)
        return hash->store(proc, scope, pair);
    job->has_puts = true;
    if (job_has_segment(job)) {
        pmix_status_t status = deleted_scope(scope) != PMIX_SCOPE_UNDEF
                                   ? delete_value(job, proc, scope, pair)
                                   : store_value(job, proc, scope, pair);
        if (job_has_segment(job))
            return status;
    }
    /* If the segment has just been given up, hash has been given the former value. */
    return hash->store(proc, scope, pair);
}

pmix_status_t modex_store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    struct job *job = job_named(proc->nspace);
    pmix_status_t status = store_put(job, proc, scope, pair);
    if (job == NULL)
        return status;
    if (status == PMIX_SUCCESS && job->builtin_stores != 0 &&
        is_visible_here(local_rank(job->nspace, proc->rank) != NULL, scope))
        status = builtin_store(job->builtin_stores, proc, scope, pair);
    flush_segment(job);
    return status;
}

pmix_status_t pass_on_earlier_puts(struct job *job, builtin_set store)
{
    pmix_proc_t proc;
    SCOPED_KVALS(puts);
    pmix_status_t status = PMIX_SUCCESS;
    PMIX_LOAD_PROCID(&proc, job->nspace->nspace, 0);
    for (; SHARED_STORES_ARE_DSTORE && job->has_puts && proc.rank < job->nspace->nprocs;
         proc.rank++) {
        struct fetch request = {
            (struct pmix_peer_t *)pmix_globals.mypeer, &proc,
            local_rank(job->nspace, proc.rank) != NULL ? PMIX_LOCAL : PMIX_REMOTE, .found = &puts};
        if (fetch_in_server(job, &request) == PMIX_ERR_NOMEM)
            status = PMIX_ERR_NOMEM;
        pmix_kval_t *pair;
        PMIX_LIST_FOREACH(pair, &puts, pmix_kval_t)
            if (status == PMIX_SUCCESS)
                status = builtin_store(store, &proc, request.scope, pair);
        clear_kvals(&puts);
    }
    return status;
}

/* Whether no process here has use for our copy of the job's fences. The server looks in hash before
 * it looks in the ranks' store, so hash must not have an older fence's values. */
static bool is_left_to_builtin_stores(const struct job *job)
{
    bool has_readers = job_descriptors(job) != 0;
    return job->builtin_stores != 0 && !has_readers && !job->has_stored_fence &&
           count_ranks(job).on_builtin_store >= job->local_size;
}

static pmix_status_t begin_fence(const struct fence_call *call)
{
    pmix_status_t status = builtin_store_fence(call);
    struct job *job = call->only_nspace != NULL ? job_named(call->only_nspace) : NULL;
    if (status != PMIX_SUCCESS || job == NULL)
        return status;
    job->has_stored_fence = !is_left_to_builtin_stores(job);
    if (job->has_stored_fence)
        return PMIX_SUCCESS;
    give_up_segment(job, &(struct ds_error){"their fences have gone to libpmix's own store",
                                            FALLBACK_NO_PLUGIN});
    return PMIX_OPERATION_SUCCEEDED;
}

static bool wants_announcements(void)
{
    for (const struct job *job = jobs; job != NULL; job = job->next)
        if (ds_row_limit(job_segment(job), TABLE_REMOTE) != 0 &&
            job_segment(job).header->used >= MIN_SEGMENT_TO_ANNOUNCE)
            return true;
    return false;
}

static void announce(void *target, pmix_rank_t rank, const char *key)
{
    const struct job *job = target;
    if (job_has_segment(job))
        ds_writer_expect_put(job->writer, TABLE_REMOTE, rank, key);
}

static void begin_job(struct job *job)
{
    job->fence_start = ds_now_ns();
    /* This saves growing the table in steps, and is done by the second fence. */
    struct ds_error error;
    if (job->nspace->nprocs > job->local_size &&
        !ds_writer_expect_rows(job->writer, TABLE_REMOTE, job->nspace->nprocs, &error))
        give_up_segment(job, &error);

    job->local_ranks = calloc(howmany(job->nspace->nprocs, NBBY), 1);
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &job->nspace->ranks, pmix_rank_info_t)
        if (job->local_ranks != NULL && info->pname.rank < job->nspace->nprocs)
            setbit(job->local_ranks, info->pname.rank);
}

static void *begin_rank(const pmix_proc_t *proc)
{
    struct job *job = job_with_segment(proc->nspace);
    if (job == NULL)
        return NULL;
    if (job->fence_start == 0)
        begin_job(job);
    bool is_remote = proc->rank < job->nspace->nprocs && job->local_ranks != NULL &&
                     !isset(job->local_ranks, proc->rank);
    return is_remote ? job : NULL;
}

static bool store_encoded(void *target, pmix_rank_t rank, const char *key, struct ds_bytes bytes)
{
    struct job *job = target;
    if (key_is_reserved(key) && key_kind(key) & KIND_CONTAINER)
        return false;
    job->has_puts = true;
    job_put_encoded(job, TABLE_REMOTE, rank, key, bytes);
    return job_has_segment(job);
}

static pmix_status_t store_from_fence(const pmix_proc_t *proc, pmix_scope_t scope,
                                      pmix_kval_t *pair)
{
    if (pair->key == NULL)
        return hash->store(proc, scope, pair);
    return is_job_data(scope, pair) ? store_job_value(proc, scope, pair)
                                    : store_put(job_named(proc->nspace), proc, scope, pair);
}

static void flush_fence(void)
{
    for (struct job *job = jobs; job != NULL; job = job->next) {
        free(job->local_ranks);
        job->local_ranks = NULL;
        flush_segment(job);
        job->fence_ns += job->fence_start != 0 ? ds_now_ns() - job->fence_start : 0;
        job->fence_start = 0;
    }
    audit_jobs();
}

static bool remove_unless_qualified(const struct ds_entry *entry, void *job)
{
    if (!key_is_qualified_entry(entry->key.text))
        job_remove(job, entry->table, entry->row, entry->key.text);
    return true;
}

static void forget_rank(struct job *job, pmix_rank_t rank)
{
    remove_all_qualified(job, TABLE_REMOTE, rank);
    if (!ds_walk_row(job_segment(job), TABLE_REMOTE, rank, remove_unless_qualified, job))
        give_up_for_status(job, "removing a rank's values", PMIX_ERR_NOMEM);
}

static void forget(const pmix_proc_t *proc)
{
    struct job *job = job_with_segment(proc->nspace);
    if (job == NULL)
        return;
    if (proc->rank != PMIX_RANK_WILDCARD) {
        forget_rank(job, proc->rank);
        return;
    }
    for (pmix_rank_t rank = 0; rank < ds_row_limit(job_segment(job), TABLE_REMOTE); rank++)
        forget_rank(job, rank);
}

const struct fence_hooks modex_fence_hooks = {
    begin_fence,   wants_announcements, announce,    begin_rank,
    store_encoded, store_from_fence,    flush_fence, forget};

#include "server_glue/modex.h"

#include "adapter/kval.h"

/* Takes them from hash, which knows which of them a new one replaces. */
static void publish_qualified_values(struct job *job, pmix_rank_t rank)
{
    bool local = local_rank(job->nspace, rank) != NULL;
    enum table table = local ? TABLE_LOCAL : TABLE_REMOTE;
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    pmix_status_t status =
        hash_fetch_rank(job->nspace->nspace, rank, local ? PMIX_LOCAL : PMIX_REMOTE, &pairs);
    pmix_info_t *infos = calloc(pmix_list_get_size(&pairs) + 1, sizeof(*infos));
    pmix_data_array_t array = {PMIX_INFO, 0, infos};
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t)
        if (infos != NULL && key_is_qualified_value(pair->key))
            infos[array.size++] = (pmix_info_t){.key = PMIX_QUALIFIED_VALUE, .value = *pair->value};

    if (infos == NULL || status == PMIX_ERR_NOMEM)
        job_fail(job, "reading a rank's qualified values", PMIX_ERR_NOMEM);
    else if (array.size == 0)
        ds_writer_remove(job->writer, table, rank, PMIX_QUALIFIED_VALUE);
    else
        job_put(job, table, rank, PMIX_QUALIFIED_VALUE,
                &(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
    free(infos);
    PMIX_LIST_DESTRUCT(&pairs);
}

static void remove_value(struct job *job, pmix_rank_t rank, pmix_scope_t scope, const char *key)
{
    if (scope != PMIX_REMOTE)
        ds_writer_remove(job->writer, TABLE_LOCAL, rank, key);
    if (scope != PMIX_LOCAL)
        ds_writer_remove(job->writer, TABLE_REMOTE, rank, key);
    ds_writer_remove(job->writer, TABLE_RANK, rank, key); /* as hash does */
}

/* In a fence over two jobs, PMIx 4 and 5 may number one job's ranks on from the other's last. */
static bool is_rank_of(const struct job *job, pmix_rank_t rank)
{
    return job->nspace->nprocs != 0 ? rank < job->nspace->nprocs : PMIX_RANK_IS_VALID(rank);
}

/* For what adds a qualified value, or may delete one. */
static pmix_status_t store_in_hash_first(struct job *job, const pmix_proc_t *proc,
                                         pmix_scope_t scope, pmix_kval_t *pair)
{
    pmix_status_t status = hash->store(proc, scope, pair);
    if (is_rank_of(job, proc->rank))
        publish_qualified_values(job, proc->rank);
    return status;
}

pmix_status_t modex_store(struct job *job, const pmix_proc_t *proc, pmix_scope_t scope,
                          pmix_kval_t *pair)
{
    if (deleted_scope(scope) != PMIX_SCOPE_UNDEF) {
        remove_value(job, proc->rank, deleted_scope(scope), pair->key);
        return store_in_hash_first(job, proc, scope, pair);
    }
    bool reserved = key_is_reserved(pair->key);
    if (reserved && key_is_qualified_value(pair->key))
        return store_in_hash_first(job, proc, scope, pair);
    if (!is_rank_of(job, proc->rank) || pair->value == NULL ||
        (reserved && key_kind(pair->key) & KIND_CONTAINER))
        return hash->store(proc, scope, pair);

    bool local = local_rank(job->nspace, proc->rank) != NULL;
    if (scope == PMIX_GLOBAL || scope == (local ? PMIX_LOCAL : PMIX_REMOTE))
        job_put(job, local ? TABLE_LOCAL : TABLE_REMOTE, proc->rank, pair->key, pair->value);
    /* At once: a later spill would overwrite what hash is about to get with an older value. */
    if (job->failed)
        job_flush_or_report(job);
    /* The host's threads fetch reserved keys, and must stay out of the segment. */
    if (job->failed || local || reserved || scope != PMIX_REMOTE)
        return hash->store(proc, scope, pair);
    return PMIX_SUCCESS;
}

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
    struct ds_segment segment = ds_writer_segment(job->writer);
    pmix_rank_t rank = request->proc->rank;
    bool usual = request->scope == PMIX_REMOTE && !fetch_is_qualified(request) &&
                 !fetch_has_directive(request, PMIX_SESSION_INFO);
    struct ds_bytes bytes;
    if (request->key != NULL) {
        if (ds_lookup(segment, TABLE_REMOTE, rank, request->key, &bytes) != DS_FOUND)
            return hash_fetch(request);
        if (usual)
            return append_decoded(request->found, request->key, bytes);
    } else if (usual && !hash_has_remote_values(request->proc)) {
        if (!ds_walk_row(segment, TABLE_REMOTE, rank, append_entry, request->found))
            return PMIX_ERR_NOMEM;
        return pmix_list_is_empty(request->found) ? hash_fetch(request) : PMIX_SUCCESS;
    }
    pmix_status_t status = job_spill(job, rank);
    return status == PMIX_SUCCESS ? hash_fetch(request) : status;
}

pmix_status_t modex_fetch(const struct fetch *request)
{
    pmix_rank_t rank = request->proc->rank;
    if (request->scope == PMIX_INTERNAL || (request->key != NULL && key_is_reserved(request->key)))
        return hash_fetch(request);
    struct job *job = job_with_segment(request->proc->nspace);
    if (job == NULL)
        return hash_fetch(request);
    if (PMIX_RANK_IS_VALID(rank))
        return fetch_remote_rank(job, request);

    pmix_status_t status = PMIX_SUCCESS;
    if (rank == PMIX_RANK_UNDEF &&
        (request->key == NULL ||
         find_first_row(ds_writer_segment(job->writer), TABLE_REMOTE, request->key, &rank)))
        status = job_spill(job, rank);
    return status == PMIX_SUCCESS ? hash_fetch(request) : status;
}

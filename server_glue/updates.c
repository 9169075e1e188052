#include "server_glue/updates.h"

#include "adapter/codec.h"
#include "server_glue/audit.h"
#include "server_glue/fallback.h"
#include "server_glue/job_data.h"
#include "server_glue/sessions.h"
#include "server_glue/units.h"

bool is_job_data(pmix_scope_t scope, const pmix_kval_t *pair)
{
    if (scope == PMIX_INTERNAL || deleted_scope(scope) == PMIX_INTERNAL)
        return true;
    return deleted_scope(scope) == PMIX_SCOPE_UNDEF && pair->value != NULL &&
           (PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY) ||
            PMIX_CHECK_KEY(pair, PMIX_APP_INFO_ARRAY) ||
            PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY));
}

/* One call of hash. */
struct update {
    struct job *job; /* NULL unless it has a segment */
    uint32_t job_size;
    bool touches_anything;
};

static struct update start_update(const char *nspace)
{
    struct job *job = job_with_segment(nspace);
    return (struct update){job, .job_size = job != NULL ? job->nspace->nprocs : 0};
}

static bool prepare_value(struct update *update, pmix_rank_t rank, const char *key,
                          const pmix_value_t *value)
{
    struct job *job = update->job;
    if (value != NULL)
        note_nodes_in_apps(key, value);
    if (job == NULL)
        return true;
    update->touches_anything |= unit_of_value(rank, key, value).kind == UNIT_ANY;
    return gate_before_store(&job->gate, job_segment(job), rank, key, value);
}

static bool prepare_values(struct update *update, const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!prepare_value(update, PMIX_RANK_WILDCARD, info[i].key, &info[i].value))
            return false;
    return true;
}

/* After a failure, hash may have taken any part. A new size can bring in further ranks. */
static bool is_confined_to_units(const struct update *update, pmix_status_t status)
{
    return update->job != NULL && status == PMIX_SUCCESS && !update->touches_anything &&
           update->job->nspace->nprocs == update->job_size;
}

static void finish_update(const struct update *update, pmix_status_t status)
{
    if (update->job == NULL)
        return;
    if (!is_confined_to_units(update, status))
        publish_job_data(update->job);
    flush_segment(update->job);
}

/* Such a value only replaces the former, so hash need not be given the rank for it. */
static bool needs_no_hash(const struct job *job, pmix_rank_t rank, const char *key,
                          const pmix_value_t *value)
{
    return job != NULL && !gate_has_copied(&job->gate, TABLE_RANK, rank) && !key_is_reserved(key) &&
           value != NULL && encodes_exactly(value);
}

pmix_status_t store_job_value(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    struct update update = start_update(proc->nspace);
    const pmix_value_t *value = deleted_scope(scope) == PMIX_SCOPE_UNDEF ? pair->value : NULL;
    if (needs_no_hash(update.job, proc->rank, pair->key, value)) {
        job_put(update.job, TABLE_RANK, proc->rank, pair->key, value);
        flush_segment(update.job);
        /* A segment that is given up leaves the rank's former data in hash. */
        return job_has_segment(update.job) ? PMIX_SUCCESS : hash->store(proc, scope, pair);
    }
    if (!prepare_value(&update, proc->rank, pair->key, value))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = hash->store(proc, scope, pair);
    if (is_confined_to_units(&update, status))
        publish_stored_value(update.job, proc->rank, pair->key, value);
    finish_update(&update, status);
    if (value != NULL && PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY))
        share_session_array(value);
    return status;
}

pmix_status_t register_update(pmix_namespace_t *nspace, pmix_info_t info[], size_t count)
{
    struct update update = start_update(nspace->nspace);
    if (!prepare_values(&update, info, count))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = hash->cache_job_info((struct pmix_namespace_t *)nspace, info, count);
    for (size_t i = 0; i < count && is_confined_to_units(&update, status); i++)
        publish_registered_value(update.job, &info[i]);
    finish_update(&update, status);
    share_session_changes(info, count);
    return status;
}

pmix_status_t add_job_data(const char *nspace, pmix_info_t info[], size_t count,
                           pmix_status_t (*add)(const char *, pmix_info_t[], size_t))
{
    HOLD_HASH_LOCK;
    struct update update = start_update(nspace);
    if (!prepare_values(&update, info, count))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = add(nspace, info, count);
    /* hash keeps an array whole here, and only a rank takes it apart. */
    for (size_t i = 0; i < count; i++)
        update.touches_anything |= key_kind(info[i].key) & KIND_CONTAINER;
    for (size_t i = 0; i < count && is_confined_to_units(&update, status); i++)
        publish_stored_value(update.job, PMIX_RANK_WILDCARD, info[i].key, &info[i].value);
    finish_update(&update, status);
    audit_jobs();
    return status;
}

pmix_status_t add_session(uint32_t id, pmix_info_t info[], size_t count,
                          pmix_status_t (*add)(uint32_t, pmix_info_t[], size_t))
{
    HOLD_HASH_LOCK;
    pmix_status_t status = add(id, info, count);
    share_session_values(id, info, count);
    audit_jobs();
    return status;
}

/* What remains is packed data, which a server gets only from another server. It may touch any unit
 * of its job, and any session. A NULL namespace stands for all. */

static bool is_meant(const struct job *job, const char *nspace)
{
    return nspace == NULL || strcmp(job->nspace->nspace, nspace) == 0;
}

static bool prepare_for_packed_data(const char *nspace)
{
    for (struct job *job = jobs; job != NULL; job = job->next)
        if (is_meant(job, nspace) && !gate_copy_job_data(&job->gate, job_segment(job)))
            return false;
    return true;
}

static void publish_packed_data(const char *nspace)
{
    for (struct job *job = jobs; job != NULL; job = job->next) {
        if (is_meant(job, nspace))
            publish_job_data(job);
        else
            publish_common_data(job);
        flush_segment(job);
    }
    audit_jobs();
}

pmix_status_t store_job_info(const char *nspace, pmix_buffer_t *data)
{
    HOLD_HASH_LOCK;
    if (!prepare_for_packed_data(nspace))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = hash->store_job_info(nspace, data);
    publish_packed_data(nspace);
    return status;
}

pmix_status_t accept_reply(pmix_buffer_t *reply, pmix_list_t *passed)
{
    HOLD_HASH_LOCK;
    if (!prepare_for_packed_data(NULL))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = hash_accept(reply, passed);
    publish_packed_data(NULL);
    return status;
}

pmix_status_t accept_update(pmix_buffer_t *update, pmix_status_t (*accept)(pmix_buffer_t *))
{
    HOLD_HASH_LOCK;
    if (!prepare_for_packed_data(pmix_globals.myid.nspace))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = accept(update);
    publish_packed_data(pmix_globals.myid.nspace);
    return status;
}

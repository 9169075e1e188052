#include "server_glue/job_data.h"

#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/fallback.h"
#include "server_glue/qualified.h"
#include "server_glue/realms.h"

enum {
    MAX_SHORT_STRING = 256
};

/* libpmix reads some small values as they arrive, and needs the sessions and apps in hash. */
static bool belongs_in_short_reply(const pmix_kval_t *pair)
{
    const pmix_value_t *value = pair->value;
    uint8_t kind = key_kind(pair->key);
    if (kind & KIND_CONTAINER)
        return !PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY);
    if ((kind & KIND_REALM) != REALM_JOB)
        return true;
    if (value->type == PMIX_STRING && value->data.string != NULL)
        return strlen(value->data.string) <= MAX_SHORT_STRING;
    return value->type != PMIX_BYTE_OBJECT && value->type != PMIX_REGEX &&
           value->type != PMIX_COMPRESSED_STRING && value->type != PMIX_DATA_ARRAY;
}

static pmix_status_t fetch_common_data(struct job *job)
{
    clear_kvals(&job->short_reply);
    pmix_status_t status = hash_fetch_common_data(job->nspace, &job->short_reply);
    job->short_reply_outdated = status != PMIX_SUCCESS;
    return status;
}

static void shorten_reply(struct job *job)
{
    pmix_kval_t *pair, *next;
    PMIX_LIST_FOREACH_SAFE(pair, next, &job->short_reply, pmix_kval_t) {
        if (!belongs_in_short_reply(pair)) {
            pmix_list_remove_item(&job->short_reply, &pair->super);
            PMIX_RELEASE(pair);
        }
    }
}

void update_short_reply(struct job *job)
{
    if (!job->short_reply_outdated)
        return;
    fetch_common_data(job);
    shorten_reply(job);
}

void publish_common_data(struct job *job)
{
    if (job->state != JOB_PUBLISHED)
        return;
    pmix_status_t status = fetch_common_data(job);
    if (status == PMIX_SUCCESS)
        publish_realms(job, &job->short_reply);
    else
        give_up_for_status(job, "reading the job's data", status);
    shorten_reply(job);
}

/* Returns whether the rank also has qualified values, which it leaves out. */
static bool publish_plain_values(struct job *job, pmix_rank_t rank, pmix_scope_t scope,
                                 enum table table)
{
    SCOPED_KVALS(pairs);
    if (hash_fetch_rank(job->nspace->nspace, rank, scope, &pairs) == PMIX_ERR_NOMEM)
        give_up_for_status(job, "reading a rank's data", PMIX_ERR_NOMEM);
    bool has_qualified = false;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t) {
        if (key_is_qualified_value(pair->key))
            has_qualified = true;
        /* A value that equals its column's needs no entry in the rank's row. */
        else if (!is_in_table(job_segment(job), table, rank, pair->key, pair->value))
            job_put(job, table, rank, pair->key, pair->value);
    }
    return has_qualified;
}

void publish_rank_data(struct job *job, pmix_rank_t rank)
{
    if (rank >= job->nspace->nprocs || !gate_has_copied(&job->gate, TABLE_RANK, rank))
        return;
    if (publish_plain_values(job, rank, PMIX_INTERNAL, TABLE_RANK))
        job->needs_whole_reply = true;
}

void publish_job_data(struct job *job)
{
    publish_common_data(job);
    for (pmix_rank_t rank = 0; rank < job->nspace->nprocs && job_has_segment(job); rank++)
        publish_rank_data(job, rank);
}

static void publish_puts(struct job *job, pmix_rank_t rank, pmix_scope_t scope, enum table table)
{
    if (publish_plain_values(job, rank, scope, table))
        publish_all_qualified(job, table, rank);
}

static void publish_earlier_puts(struct job *job)
{
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &job->nspace->ranks, pmix_rank_info_t)
        if (info->modex_recvd)
            publish_puts(job, info->pname.rank, PMIX_LOCAL, TABLE_LOCAL);
    for (pmix_rank_t rank = 0; rank < job->nspace->nprocs && job_has_segment(job); rank++)
        if (local_rank(job->nspace, rank) == NULL)
            publish_puts(job, rank, PMIX_REMOTE, TABLE_REMOTE);
}

/* hash cannot pack a job that has no value. libpmix adds this one, but only as a rank connects. */
static void complete_job_data(struct job *job)
{
    pmix_status_t status = hash_store_version(job->nspace);
    if (status != PMIX_SUCCESS)
        give_up_for_status(job, "completing the job's data", status);
}

static void publish_from_hash(struct job *job)
{
    job_create_segment(job);
    publish_job_data(job);
    publish_earlier_puts(job);
}

void publish_job(struct job *job)
{
    bool is_first_reader = job->state == JOB_IN_HASH || job->state == JOB_DEFERRED;
    if (is_first_reader && job->local_size != 0 && !job->has_derived_values)
        complete_job_data(job);
    if (job->state == JOB_IN_HASH)
        publish_from_hash(job);
    if (job->state != JOB_DEFERRED)
        return;
    job->state = JOB_PUBLISHED;
    publish_common_data(job);
}

#include "server_glue/connection.h"

#include "adapter/kval.h"
#include "adapter/message.h"
#include "server_glue/deferred.h"
#include "server_glue/job_data.h"

struct rank_record {
    pmix_rank_t rank;
    uint64_t entitlement; /* to a short reply, if it equals valid_entitlement */
    bool attached;
    bool connected;
    bool uses_hash;
    struct ds_error cause;
};

static uint64_t valid_entitlement = 1;

static const struct ds_error not_asked = {"they did not ask for the segment", FALLBACK_NO_PLUGIN};

/* Returns NULL for lack of memory. */
static struct rank_record *record_of(struct job *job, pmix_rank_t rank)
{
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i].rank == rank)
            return &job->ranks[i];
    struct rank_record *more = reallocarray(job->ranks, job->rank_count + 1, sizeof(*more));
    if (more == NULL)
        return NULL;
    const pmix_rank_info_t *info = local_rank(job->nspace, rank);
    job->uid = info != NULL ? info->uid : job->uid;
    job->ranks = more;
    more[job->rank_count] = (struct rank_record){rank, .uses_hash = true, .cause = not_asked};
    return &more[job->rank_count++];
}

struct rank_counts count_ranks(const struct job *job)
{
    struct rank_counts counts = {0};
    for (const struct rank_record *record = job->ranks; record < job->ranks + job->rank_count;
         record++) {
        counts.attached += record->attached;
        if (record->uses_hash || job->failed)
            counts.fallbacks[record->uses_hash ? record->cause.cause : job->failure.cause]++;
    }
    return counts;
}

/* A site that has enabled shmstore for all expects programs that bring a libpmix of their own. */
static bool is_worth_a_line(const struct rank_record *record)
{
    return record->uses_hash &&
           (record->cause.cause != FALLBACK_NO_PLUGIN || server_options.expects_plugin);
}

void report_fallbacks(struct job *job)
{
    const struct ds_error *cause = NULL;
    size_t count = 0;
    for (const struct rank_record *record = job->ranks; record < job->ranks + job->rank_count;
         record++) {
        count += record->uses_hash;
        if (cause == NULL && is_worth_a_line(record))
            cause = &record->cause;
    }
    if (job->failed && (cause != NULL || count < job->rank_count)) {
        cause = &job->failure;
        count = job->nspace->nlocalprocs;
    }
    if (cause == NULL || job->fallback_reported)
        return;
    job->fallback_reported = true;
    say("job %s on %s: %zu of %zu " MESSAGE_JOB_USES_HASH ": %s; %s", job->nspace->nspace,
        pmix_globals.hostname, count, job->nspace->nlocalprocs, cause->text,
        fallback_causes[cause->cause].cure);
}

void record_attach(struct job *job, const pmix_rank_info_t *rank, const struct ds_error *refusal)
{
    struct rank_record *record = record_of(job, rank->pname.rank);
    if (record == NULL)
        return;
    record->uses_hash = refusal != NULL;
    record->attached |= refusal == NULL;
    /* Another process that is connected as this rank might be sent the short reply in its place. */
    record->entitlement = refusal == NULL && rank->proc_cnt == 0 ? valid_entitlement : 0;
    if (refusal != NULL)
        record->cause = *refusal;
}

/* The line waits until its count is known, which for a fallback in mid-job is at the job's end. */
static void report_if_all(struct job *job, bool connected)
{
    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        count += connected ? job->ranks[i].connected : job->ranks[i].uses_hash;
    if (count >= job->nspace->nlocalprocs)
        report_fallbacks(job);
}

void record_fallback(struct job *job, pmix_rank_t rank, const struct ds_error *cause)
{
    struct rank_record *record = record_of(job, rank);
    if (record == NULL)
        return;
    record->uses_hash = true;
    record->entitlement = 0;
    record->cause = *cause;
    if (cause->cause >= FALLBACK_CAUSES)
        record->cause.cause = DS_CAUSE_SYSTEM;
    report_if_all(job, false);
}

void revoke_short_replies(void)
{
    valid_entitlement++;
}

static pmix_status_t pack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *pairs)
{
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        pmix_status_t status = pack_for(peer, buffer, pair, PMIX_KVAL);
        if (status != PMIX_SUCCESS)
            return status;
    }
    return PMIX_SUCCESS;
}

/* From this, libpmix learns the rank's own node and app. */
static pmix_status_t pack_own_data(pmix_peer_t *peer, pmix_buffer_t *reply)
{
    pmix_rank_t rank = peer->info->pname.rank;
    pmix_list_t pairs;
    pmix_buffer_t blob;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    PMIX_CONSTRUCT(&blob, pmix_buffer_t);
    pmix_status_t status = hash_fetch_rank(peer->nptr->nspace, rank, PMIX_INTERNAL, &pairs);
    if (status != PMIX_ERR_NOMEM) /* any other failure says that the rank has no data */
        status = pack_for(peer, &blob, &rank, PMIX_PROC_RANK);
    if (status == PMIX_SUCCESS)
        status = pack_kvals(peer, &blob, &pairs);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {blob.base_ptr, blob.bytes_used}};
    if (status == PMIX_SUCCESS)
        status = pack_for(peer, reply, &(pmix_kval_t){.key = PMIX_PROC_BLOB, .value = &value},
                          PMIX_KVAL);
    PMIX_DESTRUCT(&blob);
    PMIX_LIST_DESTRUCT(&pairs);
    return status;
}

static pmix_status_t pack_short_reply(struct job *job, pmix_peer_t *peer, pmix_buffer_t *reply)
{
    if (!copy_rank_data(job, peer->info->pname.rank))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = pack_for(peer, reply, &peer->nptr->nspace, PMIX_STRING);
    if (status == PMIX_SUCCESS)
        status = pack_kvals(peer, reply, &job->short_reply);
    return status == PMIX_SUCCESS ? pack_own_data(peer, reply) : status;
}

/* Returns whether the rank is entitled to the short reply. */
static bool record_connection(struct job *job, pmix_rank_t rank)
{
    struct rank_record *record = record_of(job, rank);
    if (record == NULL)
        return false;
    bool entitled = record->entitlement == valid_entitlement;
    record->entitlement = 0;
    record->connected = true;
    report_if_all(job, true);
    return entitled;
}

pmix_status_t register_job_info(struct pmix_peer_t *peer, pmix_buffer_t *reply)
{
    HOLD_HASH_LOCK;
    struct job *job =
        PMIX_PEER_IS_TOOL(peer) ? job_with_segment(peer->nptr->nspace) : job_for(peer->nptr);
    if (job != NULL && !PMIX_PEER_IS_TOOL(peer) && record_connection(job, peer->info->pname.rank) &&
        job->writer != NULL && !job->partly_published && update_short_reply(job))
        return pack_short_reply(job, peer, reply);
    return job == NULL || copy_all_job_data(job) ? hash->register_job_info(peer, reply)
                                                 : PMIX_ERR_NOMEM;
}

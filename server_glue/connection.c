#include "server_glue/connection.h"

#include "src/mca/ptl/base/base.h"

#include "adapter/kval.h"
#include "adapter/message.h"
#include "adapter/peer_choice.h"
#include "server_glue/handover.h"
#include "server_glue/job_data.h"
#include "server_glue/modex.h"
#include "server_glue/unserved.h"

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
    more[job->rank_count] = (struct rank_record){rank, .lacks_segment = true,
                                                 .cause = *(handover_failure() ?: &not_asked)};
    return &more[job->rank_count++];
}

builtin_set builtin_stores_of(const char *nspace, pmix_rank_t rank)
{
    const struct job *job = job_named(nspace);
    if (job != NULL && rank == PMIX_RANK_WILDCARD)
        return job->builtin_stores;
    for (size_t i = 0; job != NULL && i < job->rank_count; i++)
        if (job->ranks[i].rank == rank)
            return job->ranks[i].builtin_store;
    return 0;
}

const struct ds_error *fallback_of(const struct job *job, const struct rank_record *record)
{
    if (record->lacks_segment)
        return &record->cause;
    return job->state == JOB_GIVEN_UP ? &job->failure : NULL;
}

struct rank_counts count_ranks(const struct job *job)
{
    struct rank_counts counts = {0};
    for (const struct rank_record *record = job->ranks; record < job->ranks + job->rank_count;
         record++) {
        counts.connected += record->connected;
        counts.on_builtin_store += record->builtin_store != 0;
        counts.attached += record->attached;
        const struct ds_error *fallback = fallback_of(job, record);
        if (fallback != NULL)
            counts.fallbacks[fallback->cause]++;
    }
    return counts;
}

/* A site that has enabled shmstore for all expects programs that bring a libpmix of their own. */
static bool is_worth_a_line(const struct rank_record *record)
{
    return record->lacks_segment &&
           (record->cause.cause != FALLBACK_NO_PLUGIN || server_options.expects_plugin);
}

void report_fallbacks(struct job *job)
{
    const struct ds_error *cause = NULL;
    size_t count = 0;
    for (const struct rank_record *record = job->ranks; record < job->ranks + job->rank_count;
         record++) {
        count += record->lacks_segment;
        if (cause == NULL && is_worth_a_line(record))
            cause = &record->cause;
    }
    if (job->state == JOB_GIVEN_UP && (cause != NULL || count < job->rank_count)) {
        cause = &job->failure;
        count = job->local_size;
    }
    if (cause == NULL || job->fallback_reported)
        return;
    job->fallback_reported = true;
    say("job %s on %s: %zu of %zu " MESSAGE_JOB_USES " %s: %s; %s", job->nspace->nspace,
        pmix_globals.hostname, count, job->local_size, builtin_store_name(job->builtin_stores),
        cause->text, fallback_causes[cause->cause].cure);
}

void record_attach(struct job *job, pmix_rank_t rank, const struct ds_error *refusal)
{
    struct rank_record *record = record_of(job, rank);
    if (record == NULL)
        return;
    record->lacks_segment = refusal != NULL;
    record->attached |= refusal == NULL;
    if (refusal != NULL)
        record->cause = *refusal;
}

/* The line waits until its count is known, which for a fallback in mid-job is at the job's end. */
static void report_if_all(struct job *job, bool lack_segment)
{
    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        count += job->ranks[i].connected && (!lack_segment || job->ranks[i].lacks_segment);
    if (count >= job->local_size)
        report_fallbacks(job);
}

void record_fallback(struct job *job, pmix_rank_t rank, const struct ds_error *cause)
{
    struct rank_record *record = record_of(job, rank);
    if (record == NULL)
        return;
    record->lacks_segment = true;
    record->cause = *cause;
    if (cause->cause >= FALLBACK_CAUSES)
        record->cause.cause = DS_CAUSE_SYSTEM;
    examine_unserved_ranks(job);
    report_if_all(job, true);
}

/* As hash does, this gives a rank that knows no sessions their values one by one. */
static pmix_status_t pack_kval(pmix_peer_t *peer, pmix_buffer_t *buffer, const struct pair *pair)
{
    if (strcmp(pair->key, PMIX_SESSION_INFO_ARRAY) != 0 ||
        !pmix_ptl_base_peer_is_earlier(peer, RELEASE_PARTS(FIRST_RELEASE_WITH_SESSIONS)))
        return pack_pair(peer, buffer, pair->key, pair->value);
    size_t count;
    const pmix_info_t *infos = infos_in(pair->value, &count);
    pmix_status_t status = PMIX_SUCCESS;
    for (size_t i = 1; i < count && status == PMIX_SUCCESS; i++)
        status = pack_pair(peer, buffer, infos[i].key, &infos[i].value);
    return status;
}

static pmix_status_t pack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *pairs)
{
    FOR_EACH_PAIR(pair, pairs) {
        pmix_status_t status = pack_kval(peer, buffer, pair);
        if (status != PMIX_SUCCESS)
            return status;
    }
    return PMIX_SUCCESS;
}

/* From this, libpmix learns the rank's own node and app. */
static pmix_status_t pack_own_data(pmix_peer_t *peer, pmix_buffer_t *reply)
{
    pmix_rank_t rank = peer->info->pname.rank;
    SCOPED_KVALS(pairs);
    pmix_buffer_t blob;
    PMIX_CONSTRUCT(&blob, pmix_buffer_t);
    pmix_status_t status = hash_fetch_rank(peer->nptr->nspace, rank, PMIX_INTERNAL, &pairs);
    if (status != PMIX_ERR_NOMEM) /* any other failure says that the rank has no data */
        status = pack_for(peer, &blob, &rank, PMIX_PROC_RANK);
    if (status == PMIX_SUCCESS)
        status = pack_kvals(peer, &blob, &pairs);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {blob.base_ptr, blob.bytes_used}};
    if (status == PMIX_SUCCESS)
        status = pack_pair(peer, reply, PMIX_PROC_BLOB, &value);
    PMIX_DESTRUCT(&blob);
    return status;
}

static pmix_status_t pack_short_reply(struct job *job, pmix_peer_t *peer, pmix_buffer_t *reply)
{
    if (!gate_copy_rank_data(&job->gate, job_segment(job), peer->info->pname.rank))
        return PMIX_ERR_NOMEM;
    pmix_status_t status = pack_for(peer, reply, &peer->nptr->nspace, PMIX_STRING);
    if (status == PMIX_SUCCESS)
        status = pack_kvals(peer, reply, &job->short_reply);
    return status == PMIX_SUCCESS ? pack_own_data(peer, reply) : status;
}

static void record_connection(struct job *job, const pmix_peer_t *peer, struct peer_choice choice)
{
    struct rank_record *record = record_of(job, peer->info->pname.rank);
    if (record == NULL)
        return;
    record->connected = true;
    record->builtin_store = choice.builtin;
    record->release =
        release_of(peer->proc_type.major, peer->proc_type.minor, peer->proc_type.release);
    examine_unserved_ranks(job);
    report_if_all(job, false);
}

static pmix_status_t reply_from_builtin_store(struct job *job, builtin_set store, pmix_peer_t *peer,
                                              pmix_buffer_t *reply)
{
    struct job *of_server =
        SHARED_STORES_ARE_DSTORE ? job_with_segment(pmix_globals.myid.nspace) : NULL;
    if (!gate_copy_job_data(&job->gate, job_segment(job)))
        return PMIX_ERR_NOMEM;
    if (of_server != NULL && !gate_copy_nodes(&of_server->gate, job_segment(of_server)))
        return PMIX_ERR_NOMEM;
    bool is_filled = job->builtin_stores & store;
    pmix_status_t status = builtin_register_job_info(store, is_filled, peer, reply);
    if (status == PMIX_SUCCESS && !is_filled)
        status = pass_on_earlier_puts(job, store);
    if (status == PMIX_SUCCESS)
        job->builtin_stores |= store;
    return status;
}

/* The job may be NULL. */
static pmix_status_t reply_from_hash(struct job *job, pmix_peer_t *peer, pmix_buffer_t *reply)
{
    if (job != NULL && !gate_copy_job_data(&job->gate, job_segment(job)))
        return PMIX_ERR_NOMEM;
    return hash->register_job_info(peer, reply);
}

static pmix_status_t reply_to_rank(struct job *job, pmix_peer_t *peer, pmix_buffer_t *reply)
{
    struct peer_choice choice = take_peer_choice(peer);
    bool reads_segment = choice.shmstore && job->state == JOB_PUBLISHED && !job->needs_whole_reply;
    if (reads_segment)
        update_short_reply(job);
    pmix_status_t status;
    if (choice.builtin != 0)
        status = reply_from_builtin_store(job, choice.builtin, peer, reply);
    else if (reads_segment && !job->short_reply_outdated)
        status = pack_short_reply(job, peer, reply);
    else
        status = reply_from_hash(job, peer, reply);
    record_connection(job, peer, choice);
    return status;
}

pmix_status_t register_job_info(struct pmix_peer_t *peer, pmix_buffer_t *reply)
{
    HOLD_HASH_LOCK;
    if (!PMIX_PEER_IS_TOOL(peer)) {
        struct job *job = job_for(peer->nptr);
        if (job != NULL)
            return reply_to_rank(job, peer, reply);
        /* With no memory for a record of the job, all its data is in hash. */
        return take_peer_choice(peer).builtin == 0 ? hash->register_job_info(peer, reply)
                                                   : PMIX_ERR_NOMEM;
    }
    return reply_from_hash(job_with_segment(peer->nptr->nspace), peer, reply);
}

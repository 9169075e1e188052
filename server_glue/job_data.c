#include "server_glue/job_data.h"

#include "adapter/hash.h"
#include "adapter/kval.h"
#include "server_glue/realms.h"

enum {
    MAX_ESSENTIAL_SIZE = 256
};

/* Asks hash what it would send a client, less the ranks' data. It takes their number, and a
 * cached reply, from the peer's namespace, so the peer that we name has neither. */
static pmix_status_t fetch_common_data(pmix_namespace_t *nspace, pmix_list_t *pairs)
{
    /* 4.2 picks an ancient layout for a namespace whose clients have not yet told their version. */
    __typeof__(nspace->version) version = nspace->version;
    nspace->version.major = PMIX_VERSION_MAJOR;
    nspace->version.minor = PMIX_VERSION_MINOR;

    pmix_namespace_t rankless = *nspace;
    rankless.nprocs = 0;
    rankless.nlocalprocs = 1;
    rankless.jobbkt = NULL;
    rankless.compat = pmix_globals.mypeer->nptr->compat;
    pmix_peer_t peer = *pmix_globals.mypeer;
    peer.nptr = &rankless;

    pmix_buffer_t reply;
    PMIX_CONSTRUCT(&reply, pmix_buffer_t);
    pmix_status_t status = hash->register_job_info((struct pmix_peer_t *)&peer, &reply);
    nspace->version = version;
    char *name = NULL;
    if (status == PMIX_SUCCESS)
        status = unpack_from(&peer, &reply, &name, PMIX_STRING);
    if (status == PMIX_SUCCESS)
        status = unpack_kvals(&peer, &reply, pairs);
    free(name);
    PMIX_DESTRUCT(&reply);
    return status;
}

/* libpmix reads some small values as they arrive, and needs the sessions and apps in hash. */
static bool is_essential(const pmix_kval_t *pair)
{
    const pmix_value_t *value = pair->value;
    uint8_t kind = key_kind(pair->key);
    if (kind & KIND_CONTAINER)
        return !PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY);
    if ((kind & KIND_REALM) != REALM_JOB)
        return true;
    if (value->type == PMIX_STRING && value->data.string != NULL)
        return strlen(value->data.string) <= MAX_ESSENTIAL_SIZE;
    return value->type != PMIX_BYTE_OBJECT && value->type != PMIX_REGEX &&
           value->type != PMIX_COMPRESSED_STRING && value->type != PMIX_DATA_ARRAY;
}

static void publish_common_data(struct job *job)
{
    clear_kvals(&job->essentials);
    pmix_status_t status = fetch_common_data(job->nspace, &job->essentials);
    if (status != PMIX_SUCCESS) {
        job_fail(job, "reading the job's data", status);
        return;
    }
    publish_realms(job, &job->essentials);

    pmix_kval_t *pair, *next;
    PMIX_LIST_FOREACH_SAFE(pair, next, &job->essentials, pmix_kval_t) {
        if (!is_essential(pair)) {
            pmix_list_remove_item(&job->essentials, &pair->super);
            PMIX_RELEASE(pair);
        }
    }
}

static void publish_rank(struct job *job, pmix_rank_t rank, pmix_scope_t scope, enum table table)
{
    pmix_list_t pairs;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    pmix_status_t status = hash_fetch_rank(job->nspace->nspace, rank, scope, &pairs);
    if (status == PMIX_ERR_NOMEM)
        job_fail(job, "reading a rank's data", status);
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t) {
        if (!key_is_qualified_value(pair->key))
            job_put(job, table, rank, pair->key, pair->value);
        else if (table == TABLE_RANK)
            job->partly_published = true;
    }
    PMIX_LIST_DESTRUCT(&pairs);
}

void publish_job_data(struct job *job)
{
    pmix_rank_t size = job->nspace->nprocs;
    if (!job->failed)
        job->failed = !ds_writer_expect_rows(job->writer, TABLE_RANK, size, &job->failure) ||
                      !ds_writer_expect_rows(job->writer, TABLE_REMOTE, size, &job->failure);
    publish_common_data(job);
    for (pmix_rank_t rank = 0; rank < size && !job->failed; rank++)
        publish_rank(job, rank, PMIX_INTERNAL, TABLE_RANK);

    /* Ranks without the plugin may have committed before there was a segment. */
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &job->nspace->ranks, pmix_rank_info_t)
        if (info->modex_recvd)
            publish_rank(job, info->pname.rank, PMIX_LOCAL, TABLE_LOCAL);
}

/* libpmix may store a whole job's arrays one by one, so each must cost little. */
static void publish_container(struct job *job, const char *key, const pmix_value_t *value)
{
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    bool of_rank = strcmp(key, PMIX_PROC_DATA) == 0;
    if (key_is_qualified_value(key))
        job->partly_published = true;
    else if (of_rank && count > 0 && infos->value.type == PMIX_PROC_RANK &&
             infos->value.data.rank < job->nspace->nprocs)
        publish_rank(job, infos->value.data.rank, PMIX_INTERNAL, TABLE_RANK);
    else if (of_rank)
        publish_job_data(job);
    else if (strcmp(key, PMIX_NODE_INFO_ARRAY) != 0 || !publish_node(job, infos, count))
        publish_common_data(job);
}

void publish_job_value(struct job *job, pmix_rank_t rank, const char *key,
                       const pmix_value_t *value)
{
    uint8_t kind = key_kind(key);
    bool of_job = rank == PMIX_RANK_WILDCARD;
    if (kind & KIND_CONTAINER && value != NULL) {
        publish_container(job, key, value);
    } else if (of_job || rank < job->nspace->nprocs) {
        enum table table = of_job ? TABLE_JOB : TABLE_RANK;
        uint32_t row = of_job ? 0 : rank;
        if (value == NULL)
            ds_writer_remove(job->writer, table, row, key);
        else if (!of_job || (kind & KIND_REALM) == REALM_JOB)
            job_put(job, table, row, key, value);
        /* Those keys belong in another table, and a deleted one may be among the essentials. */
        if (of_job && (value == NULL || (kind & KIND_REALM) != REALM_JOB))
            publish_common_data(job);
    }
}

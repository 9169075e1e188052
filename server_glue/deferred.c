#include "server_glue/deferred.h"

#include <sys/param.h>

#include "adapter/hash_realms.h"
#include "adapter/kval.h"
#include "adapter/published.h"

struct deferred {
    uint32_t ranks, nodes;
    bool has_all_nodes;
    uint8_t in_hash[]; /* a bit for each rank, and then for each node */
};

bool defer_job_data(struct job *job, uint32_t ranks, uint32_t own_node)
{
    job->deferred = calloc(1, sizeof(*job->deferred) + howmany(ranks + job->node_rows, NBBY));
    if (job->deferred == NULL)
        return false;
    job->deferred->ranks = ranks;
    job->deferred->nodes = job->node_rows;
    if (own_node != NO_ID)
        setbit(job->deferred->in_hash, ranks + own_node);
    return true;
}

bool fetch_deferred_value(struct job *job, const struct fetch *request)
{
    struct ds_bytes bytes;
    uint32_t scratch;
    return job->deferred != NULL && request->key != NULL &&
           request->proc->rank < job->deferred->ranks &&
           (request->scope == PMIX_SCOPE_UNDEF || request->scope == PMIX_INTERNAL) &&
           find_in_table(job_segment(job), TABLE_RANK, request->proc->rank, request->key, &bytes,
                         &scratch) &&
           !fetch_is_qualified(request) && !fetch_names_realm(request) &&
           !pmix_check_session_info(request->key) &&
           append_decoded(request->found, request->key, bytes) == PMIX_SUCCESS;
}

static bool copy_entry(const struct ds_entry *entry, void *context)
{
    const struct job *job = context;
    return key_is_qualified_value(entry->key.text) || /* hash has those already */
           hash_store_encoded(job->nspace->nspace, entry->row,
                              entry->table == TABLE_RANK ? PMIX_INTERNAL : PMIX_REMOTE,
                              entry->key.text, entry->value) == PMIX_SUCCESS;
}

bool copy_rank_data(struct job *job, pmix_rank_t rank)
{
    struct deferred *deferred = job->deferred;
    if (deferred == NULL || rank >= deferred->ranks || isset(deferred->in_hash, rank))
        return true;
    if (!walk_row(job_segment(job), TABLE_RANK, rank, copy_entry, job))
        return false;
    setbit(deferred->in_hash, rank);
    return true;
}

static bool copy_one_node(struct job *job, uint32_t row)
{
    struct deferred *deferred = job->deferred;
    if (row >= deferred->nodes || isset(deferred->in_hash, deferred->ranks + row))
        return true;
    if (!copy_node_to_hash(job_segment(job), job->nspace->nspace, row))
        return false;
    setbit(deferred->in_hash, deferred->ranks + row);
    return true;
}

bool copy_node_data(struct job *job, uint32_t row)
{
    if (job->deferred == NULL || job->deferred->has_all_nodes)
        return true;
    if (row != ALL_NODES)
        return copy_one_node(job, row);
    for (row = 0; row < job->deferred->nodes; row++)
        if (!copy_one_node(job, row))
            return false;
    return job->deferred->has_all_nodes = true;
}

bool copy_all_job_data(struct job *job)
{
    if (!copy_node_data(job, ALL_NODES))
        return false;
    for (pmix_rank_t rank = 0; job->deferred != NULL && rank < job->deferred->ranks; rank++)
        if (!copy_rank_data(job, rank))
            return false;
    free(job->deferred);
    job->deferred = NULL;
    return true;
}

bool copy_job_data_for(struct job *job, const struct fetch *request)
{
    pmix_rank_t rank = request->proc->rank;
    uint32_t row;
    if (job->deferred == NULL)
        return true;
    if (PMIX_RANK_IS_VALID(rank))
        return request->scope == PMIX_LOCAL || request->scope == PMIX_REMOTE ||
               copy_rank_data(job, rank);
    if (request->key == NULL && rank == PMIX_RANK_WILDCARD)
        return copy_all_job_data(job);
    if (fetch_reads_nodes(job_segment(job), request, &row) && !copy_node_data(job, row))
        return false;
    if (rank != PMIX_RANK_UNDEF || fetch_names_realm(request))
        return true;
    /* For an undefined rank, hash gives the value of the lowest rank that has the key. */
    return request->key == NULL
               ? copy_all_job_data(job)
               : !find_first_row(job_segment(job), TABLE_RANK, request->key, &row) ||
                     copy_rank_data(job, row);
}

bool copy_remote_values(struct job *job, pmix_rank_t rank)
{
    return rank == PMIX_RANK_UNDEF
               ? walk_table(job_segment(job), TABLE_REMOTE, copy_entry, job)
               : walk_row(job_segment(job), TABLE_REMOTE, rank, copy_entry, job);
}

#include "server_glue/job.h"

#include "adapter/codec.h"
#include "adapter/hash.h"
#include "adapter/message.h"

struct job *jobs;

struct job *job_with_segment(const char *nspace)
{
    for (struct job *job = jobs; job != NULL; job = job->next)
        if (job->writer != NULL && strcmp(job->nspace->nspace, nspace) == 0)
            return job;
    return NULL;
}

struct job *job_for(pmix_namespace_t *nspace)
{
    struct job *job;
    for (job = jobs; job != NULL; job = job->next)
        if (job->nspace == nspace)
            return job;
    job = calloc(1, sizeof(*job));
    if (job == NULL)
        return NULL;
    PMIX_RETAIN(nspace);
    PMIX_CONSTRUCT(&job->essentials, pmix_list_t);
    job->nspace = nspace;
    job->next = jobs;
    jobs = job;
    return job;
}

void job_forget(const char *nspace)
{
    for (struct job **link = &jobs, *job; (job = *link) != NULL;) {
        if (nspace != NULL && strcmp(job->nspace->nspace, nspace) != 0) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        ds_writer_destroy(job->writer);
        PMIX_LIST_DESTRUCT(&job->essentials);
        PMIX_RELEASE(job->nspace);
        free(job->tickets);
        free(job);
    }
}

pmix_rank_info_t *local_rank(pmix_namespace_t *nspace, pmix_rank_t rank)
{
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &nspace->ranks, pmix_rank_info_t)
        if (info->pname.rank == rank)
            return info;
    return NULL;
}

void job_fail(struct job *job, const char *doing, pmix_status_t status)
{
    if (!job->failed)
        ds_set_error(&job->failure, "%s: %s", doing, PMIx_Error_string(status));
    job->failed = true;
}

void job_put(struct job *job, enum table table, uint32_t row, const char *key,
             const pmix_value_t *value)
{
    if (job->failed)
        return;
    struct encoded encoded;
    pmix_status_t status = encode_value(value, &encoded);
    if (status != PMIX_SUCCESS) {
        job_fail(job, "packing a value", status);
        return;
    }
    struct ds_entry entry = {table, row, ds_name_of(key), REALM_JOB, encoded.bytes};
    struct ds_key_id known;
    if (key_is_reserved(key) && resolve_key(ds_writer_segment(job->writer), entry.key, &known))
        entry.kind = known.kind;
    job->failed = !ds_writer_put(job->writer, &entry, &job->failure);
    release_encoded(&encoded);
}

void job_put_number(struct job *job, enum table table, uint32_t row, const char *key,
                    uint32_t number)
{
    job_put(job, table, row, key, &(pmix_value_t){.type = PMIX_UINT32, .data.uint32 = number});
}

struct spill {
    const char *nspace;
    pmix_status_t status;
};

static bool spill_entry(const struct ds_entry *entry, void *context)
{
    if (key_is_qualified_value(entry->key.text))
        return true; /* hash has those already */
    struct spill *spill = context;
    pmix_value_t value;
    pmix_status_t status = decode_value(entry->value, &value);
    if (status == PMIX_SUCCESS) {
        status = hash_store(spill->nspace, entry->row, PMIX_REMOTE, entry->key.text, &value);
        PMIX_VALUE_DESTRUCT(&value);
    }
    if (status != PMIX_SUCCESS)
        spill->status = status;
    return true;
}

pmix_status_t job_spill(struct job *job, pmix_rank_t rank)
{
    struct ds_segment segment = ds_writer_segment(job->writer);
    struct spill spill = {job->nspace->nspace, PMIX_SUCCESS};
    bool walked = rank == PMIX_RANK_UNDEF
                      ? ds_walk_table(segment, TABLE_REMOTE, spill_entry, &spill)
                      : ds_walk_row(segment, TABLE_REMOTE, rank, spill_entry, &spill);
    return walked ? spill.status : PMIX_ERR_NOMEM;
}

bool job_flush(struct job *job)
{
    if (!job->failed && ds_writer_flush(job->writer, &job->failure))
        return true;
    job->failed = true;
    if (job->writer != NULL) {
        /* What cannot be copied is asked of its own node again. */
        job_spill(job, PMIX_RANK_UNDEF);
        ds_writer_abandon(job->writer);
        job->writer = NULL;
    }
    return false;
}

void job_flush_or_report(struct job *job)
{
    if (job->writer != NULL && !job_flush(job))
        say("%s goes on with hash on %s: %s", job->nspace->nspace, pmix_globals.hostname,
            job->failure.text);
}

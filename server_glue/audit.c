#include "server_glue/audit.h"

#include "adapter/kval.h"
#include "adapter/message.h"
#include "adapter/published.h"
#include "server_glue/job_data.h"

static void report(const struct job *job, enum table table, uint32_t row, const char *key,
                   const char *finding)
{
    static const char *const names[] = {"remote",  "local", "rank", "job",
                                        "session", "app",   "node", "index"};
    say("audit: job %s, table %s, row %u, key %s: %s", job->nspace->nspace, names[table], row, key,
        finding);
}

void audit_value(const struct job *job, enum table table, uint32_t row, const char *key,
                 const pmix_value_t *value)
{
    if (!is_in_table(job_segment(job), table, row, key, value))
        report(job, table, row, key, "the segment lacks the value that hash has");
}

struct listing {
    const struct job *job;
    pmix_list_t *pairs;
};

static bool audit_entry(const struct ds_entry *entry, void *context)
{
    const struct listing *listing = context;
    if (find_pair(listing->pairs, entry->key.text) == NULL)
        report(listing->job, entry->table, entry->row, entry->key.text, "hash lacks the key");
    return true;
}

static void audit_row(const struct job *job, enum table table, pmix_rank_t rank)
{
    SCOPED_KVALS(pairs);
    hash_fetch_rank(job->nspace->nspace, rank, table == TABLE_LOCAL ? PMIX_LOCAL : PMIX_INTERNAL,
                    &pairs);
    walk_row(job_segment(job), table, rank, audit_entry, &(struct listing){job, &pairs});
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t)
        if (!(key_kind(pair->key) & KIND_CONTAINER))
            audit_value(job, table, rank, pair->key, pair->value);
}

/* Other nodes' puts are left out: hash has only copies of them, which the gate renews. */
static void audit_job(struct job *job)
{
    job->is_in_audit = true;
    publish_common_data(job);
    job->is_in_audit = false;
    for (pmix_rank_t rank = 0; rank < job->nspace->nprocs; rank++)
        if (gate_has_copied(&job->gate, TABLE_RANK, rank))
            audit_row(job, TABLE_RANK, rank);
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &job->nspace->ranks, pmix_rank_info_t)
        if (info->pname.rank < job->nspace->nprocs)
            audit_row(job, TABLE_LOCAL, info->pname.rank);
}

void audit_jobs(void)
{
    if (!server_options.audits)
        return;
    for (struct job *job = jobs; job != NULL; job = job->next)
        if (job_has_segment(job))
            audit_job(job);
}

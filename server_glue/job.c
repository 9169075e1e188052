#include "server_glue/job.h"

#include "adapter/codec.h"
#include "adapter/published.h"
#include "server_glue/audit.h"
#include "server_glue/fallback.h"

struct job *jobs;
struct server_options server_options;
uint64_t server_token;

struct job *job_named(const char *nspace)
{
    struct job *job = jobs;
    while (job != NULL && strcmp(job->nspace->nspace, nspace) != 0)
        job = job->next;
    return job;
}

struct job *job_with_segment(const char *nspace)
{
    struct job *job = job_named(nspace);
    return job != NULL && job_has_segment(job) ? job : NULL;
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
    PMIX_CONSTRUCT(&job->short_reply, pmix_list_t);
    job->nspace = nspace;
    job->gate.nspace = nspace->nspace;
    job->local_size = nspace->nlocalprocs != SIZE_MAX ? nspace->nlocalprocs : 0;
    job->next = jobs;
    jobs = job;
    return job;
}

void job_free(struct job *job)
{
    struct job **link = &jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    ds_writer_destroy(job->writer);
    PMIX_LIST_DESTRUCT(&job->short_reply);
    PMIX_RELEASE(job->nspace);
    free(job->gate.copied);
    free(job->ranks);
    for (size_t i = 0; i < MAX_UNSERVED_GROUPS; i++)
        free(job->unserved[i].library);
    free(job);
}

const char *obstacle_of_registration(const struct job *job)
{
    if (job != NULL && job->is_registered_directly)
        return NULL;
    return job != NULL && job->registration_obstacle != NULL ? job->registration_obstacle
                                                             : "a registration without data";
}

pmix_rank_info_t *local_rank(pmix_namespace_t *nspace, pmix_rank_t rank)
{
    pmix_rank_info_t *info;
    PMIX_LIST_FOREACH(info, &nspace->ranks, pmix_rank_info_t)
        if (info->pname.rank == rank)
            return info;
    return NULL;
}

int numa_node_of_cpu(int cpu)
{
    struct hwloc_topology *topology = pmix_globals.topology.topology;
    return ds_numa_node_for_cpu(ds_numa_possible(server_options.numa, topology), topology, cpu);
}

void job_create_segment(struct job *job)
{
    const struct ds_writer_options options = {
        .token = server_token,
        .encoding = LIBPMIX_RELEASE, /* readers need not have the same: see codec.h */
        .max_size = server_options.max_size,
        .replica_budget =
            server_options.numa == DS_NUMA_AUTO ? server_options.replica_budget : UINT64_MAX,
        .ring_from = server_options.ring_from,
    };
    struct ds_error error;
    job->writer = ds_writer_create(&options, &error);
    if (job->writer != NULL)
        job->state = JOB_DEFERRED;
    else
        give_up_segment(job, &error);
}

void job_discard_segment(struct job *job)
{
    if (!job_has_segment(job))
        return;
    ds_writer_destroy(job->writer);
    job->writer = NULL;
    job->node_rows = 0;
    job->has_second_name = false;
    job->state = JOB_IN_HASH;
}

void job_put_encoded(struct job *job, enum table table, uint32_t row, const char *key,
                     struct ds_bytes bytes)
{
    if (!job_has_segment(job))
        return;
    /* Field by field: gcc copies a whole struct through the stack, which stalls the CPU. */
    struct ds_entry entry = {
        table, row, ds_name_of(key), REALM_JOB, {bytes.data, bytes.size, bytes.tag}};
    struct ds_key_id known;
    if (key_is_reserved(key) && resolve_key(job_segment(job), entry.key, &known))
        entry.kind = known.kind;
    struct ds_error error;
    if (!ds_writer_put(job->writer, &entry, &error))
        give_up_segment(job, &error);
}

void job_put(struct job *job, enum table table, uint32_t row, const char *key,
             const pmix_value_t *value)
{
    if (job->is_in_audit) {
        audit_value(job, table, row, key, value);
        return;
    }
    struct encoded encoded;
    pmix_status_t status = encode_value(value, &encoded);
    if (status != PMIX_SUCCESS) {
        give_up_for_status(job, "packing a value", status);
        return;
    }
    job_put_encoded(job, table, row, key, encoded.bytes);
    release_encoded(&encoded);
}

void job_put_number(struct job *job, enum table table, uint32_t row, const char *key,
                    uint32_t number)
{
    job_put(job, table, row, key, &(pmix_value_t){.type = PMIX_UINT32, .data.uint32 = number});
}

void job_remove(struct job *job, enum table table, uint32_t row, const char *key)
{
    struct ds_bytes column;
    uint32_t scratch;
    /* One store either way, so that no reader sees the column's value come back. */
    if (table == TABLE_RANK &&
        ds_lookup(job_segment(job), TABLE_INDEX, INDEX_COLUMNS, key, &column) == DS_FOUND &&
        column_value(column, row, &scratch).data != NULL)
        job_put_encoded(job, table, row, key, (struct ds_bytes){"", 0, TAG_DELETED});
    else if (job_has_segment(job))
        ds_writer_remove(job->writer, table, row, key);
}

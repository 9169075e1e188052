/* The data that a job is registered with. Each realm also gets a key of the host's own. */
#include <stdarg.h>
#include <stdio.h>

#include "tests/host/job.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

static void add_u32(void *list, const char *key, uint32_t number)
{
    MUST(PMIx_Info_list_add(list, key, &number, PMIX_UINT32));
}

static void add_u16(void *list, const char *key, uint16_t number)
{
    MUST(PMIx_Info_list_add(list, key, &number, PMIX_UINT16));
}

static void add_rank(void *list, const char *key, pmix_rank_t rank)
{
    MUST(PMIx_Info_list_add(list, key, &rank, PMIX_PROC_RANK));
}

__attribute__((format(printf, 3, 4))) static void add_text(void *list, const char *key,
                                                           const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        err(1, "%s", key);
    va_end(arguments);
    MUST(PMIx_Info_list_add(list, key, text, PMIX_STRING));
    free(text);
}

static pmix_data_array_t finish(void *list)
{
    pmix_data_array_t array;
    MUST(PMIx_Info_list_convert(list, &array));
    PMIx_Info_list_release(list);
    return array;
}

static void add_list(void *list, const char *key, void *inner)
{
    pmix_data_array_t array = finish(inner);
    MUST(PMIx_Info_list_add(list, key, &array, PMIX_DATA_ARRAY));
    PMIx_Data_array_destruct(&array);
}

/* "0,1;2,3": the ranks of the nodes from `first` up to `end`. */
static char *list_ranks(const struct job *job, uint32_t first, uint32_t end)
{
    char *text;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));
    for (uint32_t node = first; node < end; node++)
        for (uint32_t i = 0; i < job_ranks_on(job, node); i++)
            fprintf(out, "%s%u",
                    i              ? ","
                    : node > first ? ";"
                                   : "",
                    job_first_rank_on(job, node) + i);
    fclose(out);
    return text;
}

static char *list_nodes(const struct job *job)
{
    char *text;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));
    for (uint32_t node = 0; node < job_node_count(job); node++)
        fprintf(out, "%s" NODE_NAME, node ? "," : "", node);
    fclose(out);
    return text;
}

static void add_map(void *list, const char *key, pmix_status_t (*encode)(const char *, char **),
                    char *text)
{
    char *map;
    MUST(encode(text, &map));
    MUST(PMIx_Info_list_add(list, key, map, PMIX_REGEX));
    free(map);
    free(text);
}

static pmix_rank_t app_leader(const struct job *job, uint32_t app)
{
    return (app * job->size + job->apps - 1) / job->apps;
}

static void *add_session_keys(void *list, const struct job *job)
{
    add_u32(list, PMIX_SESSION_ID, JOB_SESSION_ID);
    add_u32(list, PMIX_UNIV_SIZE, job->universe ?: 2 * job->size);
    add_text(list, PMIX_CLUSTER_ID, "cluster");
    add_text(list, PMIX_RM_NAME, "launch");
    add_text(list, "host.session", "session %d", JOB_SESSION_ID);
    return list;
}

static void add_job_keys(void *list, const struct job *job)
{
    add_text(list, PMIX_JOBID, "%s", job->nspace);
    add_u32(list, PMIX_JOB_SIZE, job->size);
    add_u32(list, PMIX_MAX_PROCS, job->size + 1);
    add_u32(list, PMIX_JOB_NUM_APPS, job->apps);
    add_rank(list, PMIX_NPROC_OFFSET, 0);
    add_text(list, PMIX_MAPBY, "slot");
    add_text(list, "host.job", "job %s", job->nspace);
    add_map(list, PMIX_NODE_MAP, PMIx_generate_regex, list_nodes(job));
    add_map(list, PMIX_PROC_MAP, PMIx_generate_ppn, list_ranks(job, 0, job_node_count(job)));
    if (job->parent.nspace[0])
        MUST(PMIx_Info_list_add(list, PMIX_PARENT_ID, &job->parent, PMIX_PROC));
}

static void *add_node_keys(void *list, const struct job *job, uint32_t node)
{
    char *peers = list_ranks(job, node, node + 1);
    add_text(list, PMIX_HOSTNAME, NODE_NAME, node);
    add_u32(list, PMIX_NODEID, node);
    add_text(list, PMIX_LOCAL_PEERS, "%s", peers);
    add_u32(list, PMIX_LOCAL_SIZE, job_ranks_on(job, node));
    add_u32(list, PMIX_NODE_SIZE, job_ranks_on(job, node) + node);
    add_rank(list, PMIX_LOCALLDR, job_first_rank_on(job, node));
    add_text(list, "host.node", "node %u", node);
    free(peers);
    return list;
}

static void *add_app_keys(void *list, const struct job *job, uint32_t app)
{
    add_u32(list, PMIX_APPNUM, app);
    add_u32(list, PMIX_APP_SIZE, app_leader(job, app + 1) - app_leader(job, app));
    add_rank(list, PMIX_APPLDR, app_leader(job, app));
    add_text(list, PMIX_APP_ARGV, "app%u --flag", app);
    add_text(list, PMIX_WDIR, "/app%u", app);
    add_text(list, "host.app", "app %u", app);
    return list;
}

static void *add_rank_keys(void *list, const struct job *job, pmix_rank_t rank)
{
    uint32_t app = rank * job->apps / job->size;
    uint16_t local_rank = rank % job->ranks_per_node;
    add_rank(list, PMIX_RANK, rank);
    add_rank(list, PMIX_GLOBAL_RANK, rank);
    add_u32(list, PMIX_APPNUM, app);
    add_rank(list, PMIX_APP_RANK, rank - app_leader(job, app));
    add_u16(list, PMIX_LOCAL_RANK, local_rank);
    add_u16(list, PMIX_NODE_RANK, local_rank);
    add_u32(list, PMIX_NODEID, job_node_of(job, rank));
    add_text(list, PMIX_HOSTNAME, NODE_NAME, job_node_of(job, rank));
    add_text(list, PMIX_LOCALITY_STRING, "SK0:CR%u", local_rank);
    add_text(list, "host.rank", "rank %u", rank);
    return list;
}

static void add_realm_arrays(void *list, const struct job *job)
{
    add_u32(list, PMIX_USERID, job->uid);
    add_u32(list, PMIX_GRPID, job->gid);
    add_list(list, PMIX_SESSION_INFO_ARRAY, add_session_keys(PMIx_Info_list_start(), job));
    for (uint32_t node = 0; node < job_node_count(job); node++)
        add_list(list, PMIX_NODE_INFO_ARRAY, add_node_keys(PMIx_Info_list_start(), job, node));
    for (uint32_t app = 0; app < job->apps; app++)
        add_list(list, PMIX_APP_INFO_ARRAY, add_app_keys(PMIx_Info_list_start(), job, app));
}

/* Lone keys can describe only the server's own node, and one app. */
static void add_lone_keys(void *list, const struct job *job, uint32_t node)
{
    add_session_keys(list, job);
    if (job_ranks_on(job, node) > 0)
        add_node_keys(list, job, node);
    add_app_keys(list, job, 0);
}

pmix_data_array_t job_info(const struct job *job, uint32_t node)
{
    void *list = PMIx_Info_list_start();
    if (job->style == JOB_ARRAYS)
        add_realm_arrays(list, job);
    else
        add_lone_keys(list, job, node);
    add_job_keys(list, job);
    if (job->style != JOB_MAPS_ONLY)
        for (pmix_rank_t rank = 0; rank < job->size; rank++)
            add_list(list, PMIX_PROC_DATA, add_rank_keys(PMIx_Info_list_start(), job, rank));
    return finish(list);
}

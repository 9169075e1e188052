/* The data that a job is registered with. Each realm also gets a key of the host's own. */
#include "tests/host/info_list.h"
#include "tests/host/launchers.h"
#include "tests/host/must.h"

static uint32_t app_number(const struct job *job, uint32_t app)
{
    return job->quirks & JOB_LARGE_APPS ? app * JOB_LARGE_APP_STEP : app;
}

static uint32_t node_id(const struct job *job, uint32_t node)
{
    if (!(job->quirks & JOB_ODD_IDS))
        return node;
    /* Two nodes must not share an id, and a node that libpmix first meets in the map gets its
     * position there. */
    bool ids_precede_map = job->style == JOB_ARRAYS && !(job->quirks & JOB_REVERSED);
    return 2 * (job_end_node(job) - node) - 1 + (ids_precede_map ? 0 : job_node_count(job));
}

static void *add_session_keys(void *list, const struct job *job)
{
    add_u32(list, PMIX_SESSION_ID, JOB_SESSION_ID);
    add_u32(list, PMIX_UNIV_SIZE, job_universe(job));
    add_text(list, PMIX_CLUSTER_ID, "cluster");
    add_text(list, PMIX_RM_NAME, "launch");
    add_text(list, "host.session", "session %d", JOB_SESSION_ID);
    return list;
}

static void add_node_list(void *list, const struct job *job)
{
    char *nodes = list_nodes(job);
    add_u32(list, PMIX_NUM_NODES, job_node_count(job));
    add_text(list, PMIX_NODE_LIST, "%s", nodes);
    free(nodes);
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
    if (job->quirks & JOB_COLLIDING) {
        add_u32(list, PMIX_NUM_NODES, job_node_count(job) + 1);
        add_text(list, PMIX_NODE_LIST, "the host's list");
    }
    if (job->quirks & JOB_NO_MAPS)
        add_node_list(list, job);
    else
        add_maps(list, job, PMIX_REGEX);
    if (job->parent.nspace[0])
        MUST(PMIx_Info_list_add(list, PMIX_PARENT_ID, &job->parent, PMIX_PROC));
}

static void *add_node_keys(void *list, const struct job *job, uint32_t node)
{
    char *peers = list_ranks(job, node, node + 1);
    uint32_t error = job->quirks & JOB_COLLIDING ? 1 : 0;
    add_text(list, PMIX_HOSTNAME, "%s", job_node_name(job, node).text);
    add_u32(list, PMIX_NODEID, node_id(job, node));
    if (job->quirks & JOB_ALIASES)
        add_text(list, PMIX_HOSTNAME_ALIASES, NODE_ALIAS ",other%u", node, node);
    add_text(list, PMIX_LOCAL_PEERS, "%s%s", peers, error ? ",99" : "");
    add_u32(list, PMIX_LOCAL_SIZE, job_ranks_on(job, node) + error);
    if (!(job->quirks & JOB_MINIMAL))
        add_u32(list, PMIX_NODE_SIZE, job_ranks_on(job, node) + node);
    add_rank(list, PMIX_LOCALLDR, job_next_rank_on(job, node, 0) + error);
    if (job->quirks & JOB_SPARSE && node % 2)
        add_u32(list, PMIX_AVAIL_PHYS_MEMORY, 1000 + node);
    add_text(list, "host.node", "node %u", node);
    free(peers);
    return list;
}

static void *add_app_keys(void *list, const struct job *job, uint32_t app)
{
    add_u32(list, PMIX_APPNUM, app_number(job, app));
    if (!(job->quirks & JOB_MINIMAL)) {
        add_u32(list, PMIX_APP_SIZE, job_app_leader(job, app + 1) - job_app_leader(job, app));
        add_text(list, PMIX_WDIR, "/app%u", app);
    }
    add_rank(list, PMIX_APPLDR, job_app_leader(job, app));
    add_text(list, PMIX_APP_ARGV, "app%u --flag", app);
    add_text(list, "host.app", "app %u", app);
    return list;
}

static void add_sparse_keys(void *list, const struct job *job, pmix_rank_t rank, uint32_t server)
{
    if (job_node_of(job, rank) == server)
        add_text(list, PMIX_CPUSET, "hwloc:%u", rank);
    if (rank % 3 == 1)
        add_u32(list, "host.some", 1000 - 7 * rank);
    else if (rank % 8 == 2)
        add_u16(list, "host.some", rank);
}

/* These follow the regular values of the same keys. */
static void add_colliding_keys(void *list, const struct job *job, pmix_rank_t rank)
{
    if (rank % 4 == 1)
        add_text(list, PMIX_HOSTNAME, "%s",
                 job_node_name(job, job_node_of(job, job->size - 1 - rank)).text);
    if (rank % 3 == 2)
        add_u16(list, PMIX_NODE_RANK, UINT16_MAX - rank);
}

static void *add_rank_keys(void *list, const struct job *job, pmix_rank_t rank, uint16_t local_rank)
{
    uint32_t app = job_app_of(job, rank);
    add_rank(list, PMIX_RANK, rank);
    add_rank(list, PMIX_GLOBAL_RANK, rank);
    add_u32(list, PMIX_APPNUM, app_number(job, app));
    add_rank(list, PMIX_APP_RANK, rank - job_app_leader(job, app));
    add_u16(list, PMIX_LOCAL_RANK, local_rank);
    add_u16(list, PMIX_NODE_RANK, local_rank);
    if (!(job->quirks & JOB_SPARSE && rank % 5 == 3)) {
        add_u32(list, PMIX_NODEID, node_id(job, job_node_of(job, rank)));
        add_text(list, PMIX_HOSTNAME, "%s", job_node_name(job, job_node_of(job, rank)).text);
    }
    add_text(list, PMIX_LOCALITY_STRING, "SK0:CR%u", local_rank);
    add_text(list, "host.rank", "rank %u", rank);
    return list;
}

static void add_rank_arrays(void *list, const struct job *job, uint32_t server)
{
    uint16_t *local_ranks = must_have(calloc(job->size, sizeof *local_ranks));
    for (uint32_t node = job->first_node; node < job_end_node(job); node++) {
        uint16_t count = 0;
        FOR_EACH_RANK_ON(rank, job, node)
            local_ranks[rank] = count++;
    }
    for (uint32_t i = 0; i < job->size; i++) {
        pmix_rank_t rank = job->quirks & JOB_REVERSED ? job->size - 1 - i : i;
        /* The last rank keeps its data, which the differential tester registers again. */
        if (job->quirks & JOB_SPARSE && rank % 7 == 4 && rank != job->size - 1)
            continue;
        void *keys = add_rank_keys(PMIx_Info_list_start(), job, rank, local_ranks[rank]);
        if (job->quirks & JOB_SPARSE)
            add_sparse_keys(keys, job, rank, server);
        if (job->quirks & JOB_COLLIDING)
            add_colliding_keys(keys, job, rank);
        add_list(list, PMIX_PROC_DATA, keys);
    }
    free(local_ranks);
}

static void add_realm_arrays(void *list, const struct job *job)
{
    add_u32(list, PMIX_USERID, job->uid);
    add_u32(list, PMIX_GRPID, job->gid);
    add_list(list, PMIX_SESSION_INFO_ARRAY, add_session_keys(PMIx_Info_list_start(), job));
    for (uint32_t node = job->first_node; node < job_end_node(job); node++)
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

static void add_realms(void *list, const struct job *job, uint32_t node)
{
    if (job->style == JOB_ARRAYS)
        add_realm_arrays(list, job);
    else
        add_lone_keys(list, job, node);
}

static void add_ranks(void *list, const struct job *job, uint32_t node)
{
    if (job->style != JOB_MAPS_ONLY)
        add_rank_arrays(list, job, node);
}

static void add_as_styled(void *list, const struct job *job, uint32_t node)
{
    bool reversed = job->quirks & JOB_REVERSED;
    (reversed ? add_ranks : add_realms)(list, job, node);
    void *job_keys = job->quirks & JOB_IN_ARRAY ? PMIx_Info_list_start() : list;
    add_job_keys(job_keys, job);
    if (job_keys != list)
        add_list(list, PMIX_JOB_INFO_ARRAY, job_keys);
    (reversed ? add_realms : add_ranks)(list, job, node);
}

pmix_data_array_t job_info(const struct job *job, uint32_t node)
{
    void *list = PMIx_Info_list_start();
    switch (job->style) {
    case JOB_ORTE:
        add_as_orte(list, job, node);
        break;
    case JOB_PRRTE:
        add_as_prrte(list, job, node);
        break;
    case JOB_SLURM:
        add_as_slurm(list, job, node);
        break;
    default:
        add_as_styled(list, job, node);
    }
    return finish_list(list);
}

#include "tests/host/launchers.h"

#include "tests/host/info_list.h"
#include "tests/host/must.h"

static uint16_t local_rank_of(const struct job *job, pmix_rank_t rank)
{
    uint16_t count = 0;
    FOR_EACH_RANK_ON(peer, job, job_node_of(job, rank))
        count += peer < rank;
    return count;
}

static uint32_t app_size(const struct job *job, uint32_t app)
{
    return job_app_leader(job, app + 1) - job_app_leader(job, app);
}

static void add_peers(void *list, const struct job *job, uint32_t node)
{
    char *peers = list_ranks(job, node, node + 1);
    add_text(list, PMIX_LOCAL_PEERS, "%s", peers);
    free(peers);
}

static void add_policies(void *list, const struct job *job, uint32_t server)
{
    add_u64(list, PMIX_AVAIL_PHYS_MEMORY, (UINT64_C(8) + server) << 30);
    add_text(list, PMIX_MAPBY, "BYCORE");
    add_text(list, PMIX_RANKBY, "SLOT");
    add_text(list, PMIX_BINDTO, job->quirks & JOB_SPARSE ? "NONE" : "CORE");
}

static void add_locality(void *list, const struct job *job, pmix_rank_t rank)
{
    if (job->quirks & JOB_SPARSE)
        MUST(PMIx_Info_list_add(list, PMIX_LOCALITY_STRING, NULL, PMIX_STRING));
    else
        add_text(list, PMIX_LOCALITY_STRING, "SK0:CR%u", local_rank_of(job, rank));
}

static void add_cpuset(void *list, const struct job *job, pmix_rank_t rank)
{
    if (!(job->quirks & JOB_SPARSE))
        add_text(list, PMIX_CPUSET, "%u", local_rank_of(job, rank));
}

static void add_local_ranks(void *list, const struct job *job, pmix_rank_t rank)
{
    add_u16(list, PMIX_LOCAL_RANK, local_rank_of(job, rank));
    add_u16(list, PMIX_NODE_RANK, local_rank_of(job, rank));
}

static void add_hostname(void *list, const struct job *job, pmix_rank_t rank)
{
    if (!(job->quirks & JOB_MINIMAL))
        add_text(list, PMIX_HOSTNAME, "%s", job_node_name(job, job_node_of(job, rank)).text);
}

static void add_orte_rank(void *list, const struct job *job, pmix_rank_t rank, uint32_t server)
{
    uint32_t app = job_app_of(job, rank);
    void *keys = PMIx_Info_list_start();
    add_rank(keys, PMIX_RANK, rank);
    if (job_node_of(job, rank) == server) {
        add_locality(keys, job, rank);
        add_cpuset(keys, job, rank);
    }
    add_rank(keys, PMIX_GLOBAL_RANK, rank);
    if (job->apps > 1) {
        add_u32(keys, PMIX_APPNUM, app);
        add_rank(keys, PMIX_APPLDR, job_app_leader(job, app));
        add_rank(keys, PMIX_APP_RANK, rank - job_app_leader(job, app));
    }
    add_local_ranks(keys, job, rank);
    add_u32(keys, PMIX_NODEID, job_node_of(job, rank));
    add_hostname(keys, job, rank);
    add_list(list, PMIX_PROC_DATA, keys);
    if (job->apps > 1) /* ORTE files this beside the rank's array, not in it. */
        add_u32(list, PMIX_APP_SIZE, app_size(job, app));
}

void add_as_orte(void *list, const struct job *job, uint32_t server)
{
    uint32_t local_size = job_ranks_on(job, server);
    add_text(list, PMIX_SERVER_NSPACE, "servers");
    add_u32(list, PMIX_SERVER_RANK, server);
    add_text(list, PMIX_JOBID, "%s", job->nspace);
    add_u32(list, PMIX_NPROC_OFFSET, 0);
    add_maps(list, job, PMIX_STRING);
    add_u32(list, PMIX_NODEID, server);
    add_u32(list, PMIX_NODE_SIZE, local_size);
    add_u32(list, PMIX_NUM_NODES, job_node_count(job));
    add_u32(list, PMIX_UNIV_SIZE, job_universe(job));
    add_u32(list, PMIX_JOB_SIZE, job->size);
    add_u32(list, PMIX_JOB_NUM_APPS, job->apps);
    add_u32(list, PMIX_LOCAL_SIZE, local_size);
    add_u32(list, PMIX_MAX_PROCS, job_universe(job));
    add_text(list, PMIX_TOPOLOGY_SIGNATURE, "1N:1S:2C:2H");
    add_policies(list, job, server);
    if (local_size > 0)
        add_peers(list, job, server);
    /* Without ranks, the leader is ORTE's largest rank. */
    add_rank(list, PMIX_LOCALLDR, local_size ? job_next_rank_on(job, server, 0) : UINT32_MAX - 2);
    for (uint32_t node = job->first_node; node < job_end_node(job); node++)
        FOR_EACH_RANK_ON(rank, job, node)
            add_orte_rank(list, job, rank, server);
}

static void add_prrte_node(void *list, const struct job *job, uint32_t node)
{
    void *keys = PMIx_Info_list_start();
    add_text(keys, PMIX_HOSTNAME, "%s", job_node_name(job, node).text);
    if (job->quirks & JOB_ALIASES)
        add_text(keys, PMIX_HOSTNAME_ALIASES, NODE_ALIAS ",other%u", node, node);
    add_u32(keys, PMIX_NODEID, node);
    add_u32(keys, PMIX_NODE_SIZE, job_ranks_on(job, node));
    add_u32(keys, PMIX_LOCAL_SIZE, job_ranks_on(job, node));
    add_rank(keys, PMIX_LOCALLDR, job_next_rank_on(job, node, 0));
    add_peers(keys, job, node);
    add_list(list, PMIX_NODE_INFO_ARRAY, keys);
}

static void add_prrte_app(void *list, const struct job *job, uint32_t app)
{
    void *keys = PMIx_Info_list_start();
    add_u32(keys, PMIX_APPNUM, app);
    add_u32(keys, PMIX_APP_SIZE, app_size(job, app));
    add_rank(keys, PMIX_APPLDR, job_app_leader(job, app));
    add_text(keys, PMIX_WDIR, "/app%u", app);
    add_text(keys, PMIX_APP_ARGV, "app%u --flag", app);
    add_list(list, PMIX_APP_INFO_ARRAY, keys);
}

static void add_prrte_rank(void *list, const struct job *job, pmix_rank_t rank, uint32_t server)
{
    uint32_t app = job_app_of(job, rank);
    void *keys = PMIx_Info_list_start();
    add_rank(keys, PMIX_RANK, rank);
    add_cpuset(keys, job, rank);
    add_locality(keys, job, rank);
    if (job_node_of(job, rank) == server)
        add_text(keys, PMIX_PROCDIR, "/nonexistent/job/%u", rank);
    add_rank(keys, PMIX_GLOBAL_RANK, rank);
    if (job->parent.nspace[0])
        MUST(PMIx_Info_list_add(keys, PMIX_PARENT_ID, &job->parent, PMIX_PROC));
    add_u32(keys, PMIX_APPNUM, app);
    add_rank(keys, PMIX_APP_RANK, rank - job_app_leader(job, app));
    add_local_ranks(keys, job, rank);
    add_u32(keys, PMIX_NODEID, job_node_of(job, rank));
    add_u32(keys, PMIX_REINCARNATION, 0);
    add_hostname(keys, job, rank);
    add_list(list, PMIX_PROC_DATA, keys);
}

static void add_local_procs(void *list, const struct job *job, uint32_t server)
{
    pmix_proc_t *procs = must_have(calloc(job->size, sizeof *procs));
    pmix_data_array_t array = {.type = PMIX_PROC, .array = procs};
    FOR_EACH_RANK_ON(rank, job, server) {
        PMIX_LOAD_PROCID(&procs[array.size], job->nspace, rank);
        array.size++;
    }
    if (array.size > 0)
        MUST(PMIx_Info_list_add(list, PMIX_LOCAL_PROCS, &array, PMIX_DATA_ARRAY));
    free(procs);
}

void add_as_prrte(void *list, const struct job *job, uint32_t server)
{
    add_text(list, PMIX_SERVER_NSPACE, "servers");
    add_rank(list, PMIX_SERVER_RANK, server);
    add_u32(list, PMIX_SESSION_ID, JOB_SESSION_ID);
    add_text(list, PMIX_JOBID, "%s", job->nspace);
    add_rank(list, PMIX_NPROC_OFFSET, 0);
    for (uint32_t node = job->first_node; node < job_end_node(job); node++)
        add_prrte_node(list, job, node);
    add_maps(list, job, PMIX_REGEX);
    add_u32(list, PMIX_NUM_NODES, job_node_count(job));
    add_u32(list, PMIX_UNIV_SIZE, job_universe(job));
    add_u32(list, PMIX_JOB_SIZE, job->size);
    add_u32(list, PMIX_JOB_NUM_APPS, job->apps);
    add_u32(list, PMIX_MAX_PROCS, job_universe(job));
    add_policies(list, job, server);
    add_flag(list, PMIX_HOSTNAME_KEEP_FQDN, false);
    add_text(list, PMIX_TMPDIR, "/nonexistent");
    add_text(list, PMIX_NSDIR, "/nonexistent/job");
    for (uint32_t app = 0; app < job->apps; app++)
        add_prrte_app(list, job, app);
    for (uint32_t node = job->first_node; node < job_end_node(job); node++)
        FOR_EACH_RANK_ON(rank, job, node)
            add_prrte_rank(list, job, rank, server);
    add_local_procs(list, job, server);
}

static void add_slurm_rank(void *list, const struct job *job, pmix_rank_t rank, uint32_t server)
{
    void *keys = PMIx_Info_list_start();
    add_rank(keys, PMIX_RANK, rank);
    add_int(keys, PMIX_APPNUM, 0);
    add_int(keys, PMIX_APPLDR, 0);
    add_u32(keys, PMIX_GLOBAL_RANK, rank);
    add_u32(keys, PMIX_APP_RANK, rank);
    if (job_node_of(job, rank) == server)
        add_local_ranks(keys, job, rank);
    add_text(keys, PMIX_HOSTNAME, "%s", job_node_name(job, job_node_of(job, rank)).text);
    add_u32(keys, PMIX_NODEID, server); /* Slurm gives its own, wherever the rank is. */
    add_list(list, PMIX_PROC_DATA, keys);
}

void add_as_slurm(void *list, const struct job *job, uint32_t server)
{
    add_flag(list, PMIX_SPAWNED, false);
    add_text(list, PMIX_TMPDIR, "/nonexistent");
    add_text(list, PMIX_NSDIR, "/nonexistent/job");
    add_flag(list, PMIX_TDIR_RMCLEAN, true);
    add_text(list, PMIX_JOBID, "1.0");
    add_u32(list, PMIX_NODEID, server);
    for (pmix_rank_t rank = 0; rank < job->size; rank++)
        add_slurm_rank(list, job, rank, server);
    add_u32(list, PMIX_UNIV_SIZE, job_universe(job));
    add_u32(list, PMIX_JOB_SIZE, job->size);
    add_u32(list, PMIX_LOCAL_SIZE, job_ranks_on(job, server));
    add_u32(list, PMIX_NODE_SIZE, job_ranks_on(job, server));
    add_u32(list, PMIX_MAX_PROCS, job_universe(job));
    add_text(list, PMIX_LOCAL_TOPO, "<topology/>");
    add_u32(list, PMIX_USERID, job->uid);
    add_maps(list, job, PMIX_STRING);
    add_text(list, PMIX_ANL_MAP, "(vector,(0,%u,%u))", job_node_count(job), job->ranks_per_node);
    add_peers(list, job, server);
    add_u32(list, PMIX_LOCALLDR, job_next_rank_on(job, server, 0));
}

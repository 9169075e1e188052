/* The keys that PRRTE 3.0 gives in prte_pmix_server_register_nspace, for one app whose ranks are
 * each bound to a core. Device distances, which depend on the hardware, are left out. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/job_data.h"
#include "bench/run.h"

enum {
    HOSTNAME_CUTOFF = 1000 /* From this many nodes on, PRRTE gives the ranks no host name. */
};

static struct info_list describe_node(const struct job *job, uint32_t node)
{
    struct info_list list = info_list_create(6);
    info_add_string(&list, PMIX_HOSTNAME, NODE_NAME_FORMAT, node);
    info_add_uint32(&list, PMIX_NODEID, node);
    info_add_uint32(&list, PMIX_NODE_SIZE, job_ranks_on(job, node));
    info_add_uint32(&list, PMIX_LOCAL_SIZE, job_ranks_on(job, node));
    info_add_rank(&list, PMIX_LOCALLDR, node * job->local_ranks);
    job_data_add_local_peers(&list, job, node);
    return list;
}

static struct info_list describe_app(const struct job *job, const char *folder)
{
    struct info_list list = info_list_create(5);
    info_add_uint32(&list, PMIX_APPNUM, 0);
    info_add_uint32(&list, PMIX_APP_SIZE, job->ranks);
    info_add_rank(&list, PMIX_APPLDR, 0);
    info_add_string(&list, PMIX_WDIR, "%s", folder);
    info_add_string(&list, PMIX_APP_ARGV, JOB_NSPACE);
    return list;
}

static void add_rank_folder(struct info_list *list, const char *folder, pmix_rank_t rank)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%u", folder, rank);
    if (mkdir(path, S_IRWXU) != 0)
        fail("cannot make a rank's folder (%s)", strerror(errno));
    info_add_string(list, PMIX_PROCDIR, "%s", path);
}

static struct info_list describe_rank(const struct job *job, const char *folder, pmix_rank_t rank)
{
    uint32_t node = rank / job->local_ranks, core = rank % job->local_ranks;
    bool has_hostname = job_nodes(job) < HOSTNAME_CUTOFF;
    struct info_list list = info_list_create(10 + (node == 0) + has_hostname);
    info_add_rank(&list, PMIX_RANK, rank);
    info_add_string(&list, PMIX_CPUSET, "%u", core);
    info_add_string(&list, PMIX_LOCALITY_STRING, "SK0:L30:L2%u:L1%u:CR%u:HT%u:NM0", core, core,
                    core, core);
    if (node == 0)
        add_rank_folder(&list, folder, rank);
    info_add_rank(&list, PMIX_GLOBAL_RANK, rank);
    info_add_uint32(&list, PMIX_APPNUM, 0);
    info_add_rank(&list, PMIX_APP_RANK, rank);
    info_add_uint16(&list, PMIX_LOCAL_RANK, core);
    info_add_uint16(&list, PMIX_NODE_RANK, core);
    info_add_uint32(&list, PMIX_NODEID, node);
    info_add_uint32(&list, PMIX_REINCARNATION, 0);
    if (has_hostname)
        info_add_string(&list, PMIX_HOSTNAME, NODE_NAME_FORMAT, node);
    return list;
}

static void add_job_keys(struct info_list *list, const struct job *job, const char *folder)
{
    info_add_uint32(list, PMIX_NUM_NODES, job_nodes(job));
    info_add_uint32(list, PMIX_UNIV_SIZE, job->ranks);
    info_add_uint32(list, PMIX_JOB_SIZE, job->ranks);
    info_add_uint32(list, PMIX_JOB_NUM_APPS, 1);
    info_add_uint32(list, PMIX_MAX_PROCS, job->ranks);
    info_add(list, PMIX_AVAIL_PHYS_MEMORY, (pmix_value_t){PMIX_UINT64, .data.uint64 = 1ULL << 38});
    info_add_string(list, PMIX_MAPBY, "BYCORE");
    info_add_string(list, PMIX_RANKBY, "SLOT");
    info_add_string(list, PMIX_BINDTO, "CORE");
    info_add_bool(list, PMIX_HOSTNAME_KEEP_FQDN, false);
    info_add_string(list, PMIX_TMPDIR, "%s", folder);
    info_add_string(list, PMIX_NSDIR, "%s", folder);
}

void job_data_add_prrte(struct info_list *list, const struct job *job, const char *folder)
{
    info_add_string(list, PMIX_SERVER_NSPACE, JOB_NSPACE "-launcher");
    info_add_rank(list, PMIX_SERVER_RANK, 0);
    info_add_uint32(list, PMIX_SESSION_ID, 1);
    info_add_string(list, PMIX_JOBID, JOB_NSPACE);
    info_add_rank(list, PMIX_NPROC_OFFSET, 0);
    for (uint32_t node = 0; node < job_nodes(job); node++)
        info_add_list(list, PMIX_NODE_INFO_ARRAY, describe_node(job, node));
    job_data_add_maps(list, job);
    add_job_keys(list, job, folder);
    info_add_list(list, PMIX_APP_INFO_ARRAY, describe_app(job, folder));
    for (pmix_rank_t rank = 0; rank < job->ranks; rank++)
        info_add_list(list, PMIX_PROC_DATA, describe_rank(job, folder, rank));

    pmix_proc_t *procs = info_add_procs(list, PMIX_LOCAL_PROCS, job->local_ranks);
    for (pmix_rank_t rank = 0; rank < job->local_ranks; rank++)
        procs[rank] = (pmix_proc_t){JOB_NSPACE, rank};
}

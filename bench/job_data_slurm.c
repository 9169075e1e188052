/* The keys that Slurm's PMIx plugin gives in pmixp_libpmix_job_set, for a block distribution.
 * Several of them have another type or meaning than the standard's, and so they do here. */
#include <unistd.h>

#include "bench/job_data.h"

static struct info_list describe_rank(const struct job *job, pmix_rank_t rank)
{
    uint32_t node = rank / job->local_ranks;
    struct info_list list = info_list_create(node == 0 ? 8 : 5);
    info_add_rank(&list, PMIX_RANK, rank);
    info_add(&list, PMIX_APPNUM, (pmix_value_t){PMIX_INT, .data.integer = 0});
    info_add_uint32(&list, PMIX_GLOBAL_RANK, rank);
    if (node == 0) {
        info_add_uint16(&list, PMIX_LOCAL_RANK, rank);
        info_add_uint32(&list, PMIX_APP_RANK, rank);
        info_add_uint16(&list, PMIX_NODE_RANK, rank);
    }
    info_add_string(&list, PMIX_HOSTNAME, NODE_NAME_FORMAT, node);
    info_add_uint32(&list, PMIX_NODEID, node);
    return list;
}

static void add_sizes(struct info_list *list, const struct job *job)
{
    info_add_uint32(list, PMIX_UNIV_SIZE, job->ranks);
    info_add_uint32(list, PMIX_JOB_SIZE, job->ranks);
    info_add_uint32(list, PMIX_LOCAL_SIZE, job->local_ranks);
    info_add_uint32(list, PMIX_NODE_SIZE, job->local_ranks);
    info_add_uint32(list, PMIX_MAX_PROCS, job->ranks);
    info_add_uint32(list, PMIX_APP_SIZE, job->local_ranks);
}

/* Each triple is a first node, a number of nodes and the ranks on each of them. */
static void add_pmi_map(struct info_list *list, const struct job *job)
{
    uint32_t full_nodes = job->ranks / job->local_ranks, rest = job->ranks % job->local_ranks;
    if (rest == 0)
        info_add_string(list, PMIX_ANL_MAP, "(vector,(0,%u,%u))", full_nodes, job->local_ranks);
    else
        info_add_string(list, PMIX_ANL_MAP, "(vector,(0,%u,%u),(%u,1,%u))", full_nodes,
                        job->local_ranks, full_nodes, rest);
}

void job_data_add_slurm(struct info_list *list, const struct job *job, const char *folder)
{
    info_add_bool(list, PMIX_SPAWNED, false);
    info_add_string(list, PMIX_TMPDIR, "%s", folder);
    info_add_string(list, PMIX_NSDIR, "%s", folder);
    info_add_bool(list, PMIX_TDIR_RMCLEAN, true);
    info_add_string(list, PMIX_JOBID, "1.0");
    info_add(list, PMIX_APPLDR, (pmix_value_t){PMIX_INT, .data.integer = 0});
    info_add_string(list, PMIX_APP_ARGV, JOB_NSPACE);
    info_add_string(list, PMIX_APP_MAP_TYPE, "block");
    for (pmix_rank_t rank = 0; rank < job->ranks; rank++)
        info_add_list(list, PMIX_PROC_DATA, describe_rank(job, rank));
    add_sizes(list, job);
    if (PMIX_VERSION_MAJOR >= 5)
        info_add_uint32(list, PMIX_USERID, geteuid());
    job_data_add_maps(list, job);
    add_pmi_map(list, job);
    job_data_add_local_peers(list, job, 0);
    info_add_uint32(list, PMIX_LOCALLDR, 0);
}

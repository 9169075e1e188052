#include "bench/job_data.h"

#include <pmix_server.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/run.h"

enum {
    LIST_ITEM_SIZE = 16, /* a node's name or a rank, and a separator */
    MAX_JOB_KEYS = 32,
};

static void write_node_names(char *text, const struct job *job)
{
    for (uint32_t node = 0; node < job_nodes(job); node++)
        text += sprintf(text, "%s" NODE_NAME_FORMAT, node ? "," : "", node);
}

/* The list looks like "0,1,2;3,4,5". */
static void write_ranks(char *text, uint32_t first, uint32_t count, uint32_t per_node)
{
    for (uint32_t i = 0; i < count; i++)
        text += sprintf(text, "%s%u", i == 0 ? "" : i % per_node ? "," : ";", first + i);
}

void job_data_add_maps(struct info_list *list, const struct job *job)
{
    size_t size = (size_t)job->ranks * LIST_ITEM_SIZE;
    char *text = scratch_alloc(size), *map;

    write_node_names(text, job);
    must(PMIx_generate_regex(text, &map), "PMIx_generate_regex");
    info_add_regex(list, PMIX_NODE_MAP, map);
    free(map);

    write_ranks(text, 0, job->ranks, job->local_ranks);
    must(PMIx_generate_ppn(text, &map), "PMIx_generate_ppn");
    info_add_regex(list, PMIX_PROC_MAP, map);
    free(map);
    scratch_free(text, size);
}

void job_data_add_local_peers(struct info_list *list, const struct job *job, uint32_t node)
{
    char peers[MAX_LOCAL_RANKS * LIST_ITEM_SIZE] = "";
    write_ranks(peers, node * job->local_ranks, job_ranks_on(job, node), job->local_ranks);
    info_add_string(list, PMIX_LOCAL_PEERS, "%s", peers);
}

static void add_sizes_and_maps(struct info_list *list, const struct job *job, const char *folder)
{
    info_add_string(list, PMIX_JOBID, JOB_NSPACE);
    info_add_uint32(list, PMIX_UNIV_SIZE, job->ranks);
    info_add_uint32(list, PMIX_JOB_SIZE, job->ranks);
    info_add_uint32(list, PMIX_MAX_PROCS, job->ranks);
    info_add_uint32(list, PMIX_JOB_NUM_APPS, 1);
    info_add_uint32(list, PMIX_NUM_NODES, job_nodes(job));
    info_add_rank(list, PMIX_NPROC_OFFSET, 0);
    info_add_string(list, PMIX_TMPDIR, "%s", folder);
    info_add_string(list, PMIX_NSDIR, "%s", folder);
    job_data_add_maps(list, job);
}

struct info_list job_data_describe(const struct job *job, const char *folder)
{
    struct info_list list = info_list_create(MAX_JOB_KEYS + job_nodes(job) + job->ranks);
    if (job->registration == REGISTER_AS_PRRTE)
        job_data_add_prrte(&list, job, folder);
    else if (job->registration == REGISTER_AS_SLURM)
        job_data_add_slurm(&list, job, folder);
    else
        add_sizes_and_maps(&list, job, folder);
    return list;
}

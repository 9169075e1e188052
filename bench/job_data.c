#include "bench/job_data.h"

#include <pmix_server.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/board.h"

enum {
    LIST_ITEM_SIZE = 16 /* a node's name or a rank, and a separator */
};

static void add(void *list, const char *key, const void *value, pmix_data_type_t type)
{
    must(PMIx_Info_list_add(list, key, value, type), "PMIx_Info_list_add");
}

static void add_count(void *list, const char *key, uint32_t count)
{
    add(list, key, &count, PMIX_UINT32);
}

static void write_node_names(char *text, const struct job *job)
{
    for (uint32_t node = 0; node < job_nodes(job); node++)
        text += sprintf(text, "%s" NODE_NAME_FORMAT, node ? "," : "", node);
}

/* As in "0,1,2;3,4,5". */
static void write_ranks(char *text, uint32_t ranks, uint32_t per_node)
{
    for (uint32_t rank = 0; rank < ranks; rank++)
        text += sprintf(text, "%s%u", rank == 0 ? "" : rank % per_node ? "," : ";", rank);
}

static void add_maps(void *list, const struct job *job)
{
    size_t size = (size_t)job->ranks * LIST_ITEM_SIZE;
    char *text = scratch_alloc(size), *map;

    write_node_names(text, job);
    must(PMIx_generate_regex(text, &map), "PMIx_generate_regex");
    add(list, PMIX_NODE_MAP, map, PMIX_REGEX);
    free(map);

    write_ranks(text, job->ranks, job->local_ranks);
    must(PMIx_generate_ppn(text, &map), "PMIx_generate_ppn");
    add(list, PMIX_PROC_MAP, map, PMIX_REGEX);
    free(map);
    scratch_free(text, size);
}

pmix_data_array_t job_data_describe(const struct job *job, const char *folder)
{
    void *list = PMIx_Info_list_start();
    add(list, PMIX_JOBID, JOB_NSPACE, PMIX_STRING);
    add_count(list, PMIX_UNIV_SIZE, job->ranks);
    add_count(list, PMIX_JOB_SIZE, job->ranks);
    add_count(list, PMIX_MAX_PROCS, job->ranks);
    add_count(list, PMIX_JOB_NUM_APPS, 1);
    add_count(list, PMIX_NUM_NODES, job_nodes(job));
    add(list, PMIX_NPROC_OFFSET, &(pmix_rank_t){0}, PMIX_PROC_RANK);
    add(list, PMIX_TMPDIR, folder, PMIX_STRING);
    add(list, PMIX_NSDIR, folder, PMIX_STRING);
    add_maps(list, job);

    pmix_data_array_t array = {0};
    must(PMIx_Info_list_convert(list, &array), "PMIx_Info_list_convert");
    PMIx_Info_list_release(list);
    return array;
}

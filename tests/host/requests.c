/* Carries out the requests of requests.h. libpmix's thread may not make these blocking calls. */
#include "tests/host/requests.h"

#include "tests/host/info_list.h"
#include "tests/host/launch.h"
#include "tests/host/must.h"

static pmix_status_t store(const pmix_info_t directives[], size_t count)
{
    pmix_status_t status = PMIX_SUCCESS;
    for (size_t i = 1; i < count && status == PMIX_SUCCESS; i++)
        status = PMIx_Store_internal(directives->value.data.proc, directives[i].key,
                                     (pmix_value_t *)&directives[i].value);
    return status;
}

static pmix_status_t get(const pmix_info_t directives[], size_t count, pmix_value_t *result)
{
    pmix_value_t *value = NULL;
    pmix_status_t status = PMIx_Get(directives[0].value.data.proc, directives[1].value.data.string,
                                    count > 2 ? directives + 2 : NULL, count - 2, &value);
    if (status == PMIX_SUCCESS && value) {
        *result = *value;
        free(value);
    }
    return status;
}

static pmix_status_t resolve_peers(const struct job *job, const char *node, pmix_value_t *result)
{
    pmix_data_array_t peers = {.type = PMIX_PROC};
    pmix_status_t status =
        PMIx_Resolve_peers(node, job->nspace, (pmix_proc_t **)&peers.array, &peers.size);
    if (status == PMIX_SUCCESS && peers.size > 0)
        MUST(PMIx_Value_load(result, &peers, PMIX_DATA_ARRAY));
    free(peers.array);
    return status;
}

static pmix_status_t resolve_nodes(const struct job *job, pmix_value_t *result)
{
    *result = (pmix_value_t){PMIX_STRING, .data.string = NULL};
    return PMIx_Resolve_nodes(job->nspace, &result->data.string);
}

/* Without the maps, and with a job's array taken apart. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void report_values(void *list, const pmix_data_array_t *values)
{
    for (size_t i = 0; i < values->size; i++) {
        const pmix_info_t *info = (pmix_info_t *)values->array + i;
        if (PMIX_CHECK_KEY(info, PMIX_JOB_INFO_ARRAY))
            report_values(list, info->value.data.darray);
        else if (!PMIX_CHECK_KEY(info, PMIX_NODE_MAP) && !PMIX_CHECK_KEY(info, PMIX_PROC_MAP))
            MUST(PMIx_Info_list_xfer(list, info));
    }
}

static pmix_status_t report_registration(pmix_value_t *result)
{
    const struct job *job = node_take_unreported_job();
    if (!job)
        return PMIX_SUCCESS;
    void *list = PMIx_Info_list_start();
    add_text(list, PMIX_NSPACE, "%s", job->nspace);
    char *nodes = list_nodes(job);
    add_text(list, "launch.nodes", "%s", nodes);
    free(nodes);
    add_text(list, "launch.server", "%s", job_server_name(job, node_number()).text);
    pmix_data_array_t registered = job_info(job, node_number());
    report_values(list, &registered);
    PMIx_Data_array_destruct(&registered);
    *result = (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = must_have(malloc(sizeof registered))};
    *result->data.darray = finish_list(list);
    return PMIX_SUCCESS;
}

static pmix_status_t register_other_job(const pmix_info_t directives[], size_t count)
{
    pmix_nspace_t nspace;
    PMIX_LOAD_NSPACE(nspace, directives->value.data.string);
    if (count > 1)
        return PMIx_server_register_nspace(nspace, 1, (pmix_info_t *)directives + 1, count - 1,
                                           NULL, NULL);
    PMIx_server_deregister_nspace(nspace, NULL, NULL);
    return PMIX_SUCCESS;
}

pmix_status_t request_run(struct job *job, const pmix_info_t directives[], size_t count,
                          pmix_value_t *result)
{
    bool again = PMIX_CHECK_KEY(directives, LAUNCH_REGISTER_AGAIN);
    if (again || PMIX_CHECK_KEY(directives, LAUNCH_UPDATE))
        return PMIx_server_register_nspace(job->nspace,
                                           again ? (int)job_ranks_on(job, node_number()) : -1,
                                           (pmix_info_t *)directives + 1, count - 1, NULL, NULL);
    if (PMIX_CHECK_KEY(directives, LAUNCH_REPORT))
        return report_registration(result);
    if (PMIX_CHECK_KEY(directives, LAUNCH_OTHER_JOB))
        return register_other_job(directives, count);
    if (PMIX_CHECK_KEY(directives, LAUNCH_STORE))
        return store(directives, count);
    if (PMIX_CHECK_KEY(directives, LAUNCH_GET) && count >= 2)
        return get(directives, count, result);
    if (PMIX_CHECK_KEY(directives, LAUNCH_RESOLVE_PEERS))
        return resolve_peers(job, directives->value.data.string, result);
    if (PMIX_CHECK_KEY(directives, LAUNCH_RESOLVE_NODES))
        return resolve_nodes(job, result);
    if (!PMIX_CHECK_KEY(directives, LAUNCH_MOVE) || count != 2)
        return PMIX_ERR_BAD_PARAM;
    node_move_rank(job, directives[0].value.data.rank, directives[1].value.data.uint32);
    return PMIX_SUCCESS;
}

#include "loader/declining_module.h"

#include "adapter/names.h"
#include "adapter/rank/module.h"
#include "adapter/selection.h"
#include "joblog/declined_jobs.h"

#define MODULE_NAME "shmstore"

static pmix_status_t start(pmix_info_t info[], size_t count)
{
    note_server_info(info, count);
    return PMIX_SUCCESS;
}

static void stop(void)
{
    end_declined_jobs(NULL);
    drain_log();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libpmix gives the type. */
static pmix_status_t assign_module(pmix_info_t info[], size_t count, int *bid)
{
    (void)info, (void)count, (void)bid;
    note_declined_connection();
    return PMIX_ERR_TAKE_NEXT_OPTION;
}

/* libpmix has just offered this store last, and a rank that lacks it would complain. */
static pmix_status_t setup_fork(const pmix_proc_t *proc, char ***environment)
{
    (void)proc;
    for (char **variable = *environment; variable != NULL && *variable != NULL; variable++) {
        if (variable_value(*variable, OFFER_VARIABLE) == NULL)
            continue;
        char *last = strrchr(*variable, ',');
        if (last != NULL && strcmp(last, "," MODULE_NAME) == 0)
            *last = '\0';
    }
    return PMIX_SUCCESS;
}

static pmix_status_t add_nspace(const char *nspace, uint32_t local_ranks, pmix_info_t info[],
                                size_t count)
{
    note_declined_job(nspace, local_ranks, info, count);
    return PMIX_SUCCESS;
}

static pmix_status_t del_nspace(const char *nspace)
{
    end_declined_jobs(nspace);
    return PMIX_SUCCESS;
}

void *declining_module(void)
{
    static struct gds_module module = {
        .name = MODULE_NAME,
        .init = start,
        .finalize = stop,
        .assign_module = assign_module,
        .setup_fork = (void *)setup_fork,
        .add_nspace = (void *)add_nspace,
        .del_nspace = del_nspace,
    };
    return &module;
}

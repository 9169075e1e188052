#include "tests/host/server.h"

#include <stdio.h>

#include "tests/host/must.h"

static pmix_status_t fence_alone(const pmix_proc_t procs[], size_t nprocs, const pmix_info_t info[],
                                 size_t ninfo, char *data, size_t size, pmix_modex_cbfunc_t done,
                                 void *context)
{
    (void)procs, (void)nprocs, (void)info, (void)ninfo;
    done(PMIX_SUCCESS, data, size, context, free, data);
    return PMIX_SUCCESS;
}

static void accept_tool(pmix_info_t *info, size_t ninfo, pmix_tool_connection_cbfunc_t done,
                        void *context)
{
    static unsigned tools;
    pmix_proc_t tool = {.rank = 0};
    (void)info, (void)ninfo;
    snprintf(tool.nspace, sizeof tool.nspace, "tool%u", tools++);
    done(PMIX_SUCCESS, &tool, context);
}

void server_start(uint32_t node, const char *folder, const pmix_server_module_t *upcalls)
{
    pmix_server_module_t module = {.fence_nb = fence_alone};
    if (upcalls)
        module = *upcalls;
    module.tool_connected = accept_tool;

    char hostname[32];
    snprintf(hostname, sizeof hostname, NODE_NAME, node);
    void *list = PMIx_Info_list_start();
    MUST(PMIx_Info_list_add(list, PMIX_HOSTNAME, getenv("PMIX_HOSTNAME") ?: hostname, PMIX_STRING));
    MUST(PMIx_Info_list_add(list, PMIX_NODEID, &node, PMIX_UINT32));
    MUST(PMIx_Info_list_add(list, PMIX_SERVER_NSPACE, "servers", PMIX_STRING));
    MUST(PMIx_Info_list_add(list, PMIX_SERVER_RANK, &node, PMIX_PROC_RANK));
    MUST(PMIx_Info_list_add(list, PMIX_SERVER_TMPDIR, folder, PMIX_STRING));
    MUST(PMIx_Info_list_add(list, PMIX_SYSTEM_TMPDIR, folder, PMIX_STRING));
    MUST(PMIx_Info_list_add(list, PMIX_SERVER_TOOL_SUPPORT, &(bool){true}, PMIX_BOOL));

    pmix_data_array_t info;
    MUST(PMIx_Info_list_convert(list, &info));
    MUST(PMIx_server_init(&module, info.array, info.size));
    PMIx_Data_array_destruct(&info);
    PMIx_Info_list_release(list);
}

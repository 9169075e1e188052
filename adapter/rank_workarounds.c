#include "adapter/rank_workarounds.h"

#include "src/mca/ptl/base/base.h"

#include "adapter/kval.h"

void rename_store_to_hash(void)
{
    pmix_client_globals.myserver->nptr->compat.gds = hash_module();
#if LIBPMIX_SERIES >= 700
    pmix_client_globals.myserver->gds = hash_module();
#endif
}

pmix_status_t store_first_job_info(const char *nspace, pmix_buffer_t *data)
{
    char *start = data->unpack_ptr;
    pmix_status_t status = hash->store_job_info(nspace, data);
    /* PMIx 4.2 reads the buffer again, and would store its arrays twice. */
    data->pack_ptr = data->unpack_ptr = start;
    return status;
}

pmix_status_t fetch_from_copies(const struct fetch *request)
{
    pmix_status_t status = hash_fetch(request);
    /* For PMIX_GLOBAL, PMIx 4.2 can fail and still list a copy, which spoils the next fetch. */
    if (status != PMIX_SUCCESS && request->scope == PMIX_GLOBAL)
        clear_kvals(request->found);
    return status;
}

bool handling_server_message(void)
{
    /* This is NULL on any thread but the one that runs the event loop. */
    const struct event *running = event_base_get_running_event(pmix_globals.evbase);
    return running != NULL && event_get_callback(running) == pmix_ptl_base_process_msg;
}

bool several_gets_pending(void)
{
    return pmix_list_get_size(&pmix_client_globals.pending_requests) > 1;
}

bool find_group_member(const pmix_proc_t *proc, pmix_proc_t *member)
{
    bool found = false;
#if LIBPMIX_SERIES >= 500
    pmix_proc_t *members;
    size_t count;
    if (pmix_client_convert_group_procs(proc, 1, &members, &count) != PMIX_SUCCESS)
        return false;
    found = count == 1 && strcmp(members->nspace, proc->nspace) != 0;
    if (found)
        *member = *members;
    PMIX_PROC_FREE(members, count);
#endif
    (void)proc, (void)member;
    return found;
}

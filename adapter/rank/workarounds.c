#include "adapter/rank/workarounds.h"

#include "adapter/kval.h"
#include "adapter/rank/events.h"
#include "adapter/rank/module.h"
#include "adapter/rank/private.h"

void pmix_ptl_base_process_msg(int fd, short events, void *context);
pmix_status_t pmix_client_convert_group_procs(const pmix_proc_t *procs, size_t count,
                                              pmix_proc_t **members, size_t *member_count);
#pragma weak pmix_client_convert_group_procs

void rename_store_to_hash(void)
{
    FIELD(void *, compat_of(server_peer()), COMPAT_GDS) = hash_module();
    if (PEER_HAS_GDS)
        FIELD(void *, server_peer(), layout->object + PEER_GDS_AFTER_OBJECT) = hash_module();
}

pmix_status_t store_first_job_info(const char *nspace, pmix_buffer_t *data)
{
    struct contents *contents = contents_of(data);
    char *start = contents->unpack_ptr;
    pmix_status_t status = hash_store_job_info(nspace, data);
    /* PMIx 4.2 reads the buffer again, and would store its arrays twice. */
    contents->pack_ptr = contents->unpack_ptr = start;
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
    return is_in_callback(pmix_ptl_base_process_msg);
}

bool several_gets_pending(void)
{
    return list_length(pending_requests()) > 1;
}

bool find_group_member(const pmix_proc_t *proc, pmix_proc_t *member)
{
    pmix_proc_t *members;
    size_t count;
    if (!GET_RESOLVES_GROUPS || pmix_client_convert_group_procs == NULL ||
        pmix_client_convert_group_procs(proc, 1, &members, &count) != PMIX_SUCCESS)
        return false;
    bool found = count == 1 && strcmp(members->nspace, proc->nspace) != 0;
    if (found)
        *member = *members;
    free(members);
    return found;
}

bool is_topology_of_libpmix(const pmix_topology_t *topology)
{
    return (uintptr_t)topology - (uintptr_t)pmix_globals < layout->globals;
}

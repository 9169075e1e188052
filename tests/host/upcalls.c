/* What libpmix asks of its host. Most requests go to the hub, whose reply completes them. */
#include <stdio.h>
#include <string.h>

#include "tests/host/launch.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

enum {
    GROUP_CONTEXT_ID = 42
};

/* Exactly one callback is set. */
struct request {
    pmix_modex_cbfunc_t with_data;
    pmix_op_cbfunc_t with_status;
    pmix_spawn_cbfunc_t with_nspace;
    pmix_info_cbfunc_t with_info;
    void *context;
    void *info_list; /* of a group's construction: the results known in advance */
    pmix_data_array_t info;
    const pmix_info_t *directives; /* of a job control, which libpmix keeps until it is complete */
    size_t directive_count;
};

static struct request *keep(struct request request)
{
    return memcpy(must_have(malloc(sizeof request)), &request, sizeof request);
}

static void release(void *opaque)
{
    struct request *request = opaque;
    if (request->info.array)
        PMIx_Data_array_destruct(&request->info);
    free(request);
}

static void complete_with_info(pmix_status_t status, void *opaque)
{
    struct request *request = opaque;
    request->with_info(status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status,
                       request->info.array, request->info.size, request->context, release, request);
}

static void complete_group(struct request *request, pmix_byte_object_t endpoints)
{
    void *list = request->info_list;
    if (list) {
        if (endpoints.size > 0)
            MUST(PMIx_Info_list_add(list, PMIX_GROUP_ENDPT_DATA, &endpoints, PMIX_BYTE_OBJECT));
        MUST(PMIx_Info_list_convert(list, &request->info));
        PMIx_Info_list_release(list);
    }
    complete_with_info(PMIX_SUCCESS, request);
}

void upcalls_complete(const struct message *reply, char *payload)
{
    struct request *request = reply->request;
    if (request->with_data) {
        request->with_data(reply->status, payload, reply->size, request->context, free, payload);
        free(request);
        return;
    }
    if (request->with_info) {
        complete_group(request, (pmix_byte_object_t){payload, reply->size});
    } else {
        if (request->with_nspace)
            request->with_nspace(reply->status, (char *)reply->job.nspace, request->context);
        else
            request->with_status(reply->status, request->context);
        free(request);
    }
    free(payload);
}

static uint64_t hash_name(const char *name, uint64_t hash)
{
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t nodes_of(const pmix_proc_t *proc)
{
    const struct job *job = node_find_job(proc->nspace);
    if (job && proc->rank == PMIX_RANK_WILDCARD)
        return UINT64_MAX >> (MAX_NODES - job_node_count(job)) << job->first_node;
    return job && proc->rank < job->size ? UINT64_C(1) << job_node_of(job, proc->rank) : 0;
}

static pmix_status_t join(const char *name, const pmix_proc_t procs[], size_t nprocs,
                          pmix_byte_object_t data, struct request request)
{
    struct message part = {.type = MESSAGE_COLLECTIVE, .size = data.size};
    for (size_t i = 0; i < nprocs; i++) {
        if (!nodes_of(&procs[i]))
            return PMIX_ERR_BAD_PARAM;
        part.nodes |= nodes_of(&procs[i]);
        part.signature += hash_name(name, hash_name(procs[i].nspace, procs[i].rank));
    }
    part.request = keep(request);
    node_send(&part, data.bytes);
    return PMIX_SUCCESS;
}

static pmix_status_t fence(const pmix_proc_t procs[], size_t nprocs, const pmix_info_t info[],
                           size_t ninfo, char *data, size_t size, pmix_modex_cbfunc_t done,
                           void *context)
{
    (void)info, (void)ninfo;
    pmix_status_t status = join("fence", procs, nprocs, (pmix_byte_object_t){data, size},
                                (struct request){.with_data = done, .context = context});
    free(data);
    return status;
}

/* Every node knows every job, so connecting and disconnecting are barriers. */
static pmix_status_t barrier(const pmix_proc_t procs[], size_t nprocs, const pmix_info_t info[],
                             size_t ninfo, pmix_op_cbfunc_t done, void *context)
{
    (void)info, (void)ninfo;
    return join("barrier", procs, nprocs, (pmix_byte_object_t){0},
                (struct request){.with_status = done, .context = context});
}

static pmix_status_t group(pmix_group_operation_t operation, char name[], const pmix_proc_t procs[],
                           size_t nprocs, const pmix_info_t info[], size_t ninfo,
                           pmix_info_cbfunc_t done, void *context)
{
    struct request request = {.with_info = done, .context = context};
    pmix_byte_object_t endpoints = {0};
    for (size_t i = 0; i < ninfo; i++)
        if (PMIX_CHECK_KEY(&info[i], PMIX_GROUP_ENDPT_DATA))
            endpoints = info[i].value.data.bo;
    if (operation == PMIX_GROUP_CONSTRUCT) {
        pmix_data_array_t members = {.type = PMIX_PROC, .size = nprocs, .array = (void *)procs};
        void *list = request.info_list = PMIx_Info_list_start();
        MUST(PMIx_Info_list_add(list, PMIX_GROUP_MEMBERSHIP, &members, PMIX_DATA_ARRAY));
        MUST(PMIx_Info_list_add(list, PMIX_GROUP_CONTEXT_ID, &(size_t){GROUP_CONTEXT_ID},
                                PMIX_SIZE));
    }
    return join(name, procs, nprocs, endpoints, request);
}

static void log_modex_request(const char *path, const pmix_proc_t *proc)
{
    FILE *log = fopen(path, "ae");
    if (!log)
        err(1, "%s", path);
    fprintf(log, NODE_NAME " %s %u\n", node_number(), proc->nspace, proc->rank);
    fclose(log);
}

static pmix_status_t request_modex(const pmix_proc_t *proc, const pmix_info_t info[], size_t ninfo,
                                   pmix_modex_cbfunc_t done, void *context)
{
    (void)info, (void)ninfo;
    const struct job *job = node_find_job(proc->nspace);
    if (!job || proc->rank >= job->size)
        return PMIX_ERR_NOT_FOUND;
    if (node_options()->modex_log)
        log_modex_request(node_options()->modex_log, proc);
    struct message message = {
        .type = MESSAGE_MODEX_REQUEST,
        .to = job_node_of(job, proc->rank),
        .proc = *proc,
        .request = keep((struct request){.with_data = done, .context = context}),
    };
    node_send(&message, NULL);
    return PMIX_SUCCESS;
}

static void send_modex(pmix_status_t status, char *data, size_t size, void *opaque)
{
    struct message *reply = opaque;
    reply->status = status;
    reply->size = size;
    node_send(reply, data);
    free(reply);
}

void upcalls_serve_modex(const struct message *request)
{
    struct message *reply = must_have(malloc(sizeof *reply));
    *reply =
        (struct message){.type = MESSAGE_REPLY, .to = request->from, .request = request->request};
    MUST(PMIx_server_dmodex_request(&request->proc, send_modex, reply));
}

static pmix_status_t spawn(const pmix_proc_t *parent, const pmix_info_t info[], size_t ninfo,
                           const pmix_app_t apps[], size_t napps, pmix_spawn_cbfunc_t done,
                           void *context)
{
    static unsigned count;
    const struct options *options = node_options();
    struct message message = {.type = MESSAGE_SPAWN, .job = options->job};
    struct job *job = &message.job;
    (void)info, (void)ninfo;
    snprintf(job->nspace, sizeof job->nspace, "%.200s.%u.%u", options->job.nspace, node_number(),
             ++count);
    job->parent = *parent;
    job->apps = napps;
    job->size = 0;
    for (size_t app = 0; app < napps; app++)
        job->size += apps[app].maxprocs;
    if (job->size == 0)
        return PMIX_ERR_BAD_PARAM;
    uint32_t nodes = job_node_count(&options->job);
    job->ranks_per_node = (job->size + nodes - 1) / nodes;

    struct bytes words = {0};
    bytes_append(&words, apps->cmd, strlen(apps->cmd) + 1);
    for (size_t i = 1; apps->argv && apps->argv[0] && apps->argv[i]; i++)
        bytes_append(&words, apps->argv[i], strlen(apps->argv[i]) + 1);
    message.size = words.size;
    message.request = keep((struct request){.with_nspace = done, .context = context});
    node_send(&message, words.data);
    free(words.data);
    return PMIX_SUCCESS;
}

static pmix_status_t control_job(const pmix_proc_t *caller, const pmix_proc_t targets[],
                                 size_t ntargets, const pmix_info_t info[], size_t ninfo,
                                 pmix_info_cbfunc_t done, void *context)
{
    (void)targets, (void)ntargets;
    if (ninfo == 0)
        return PMIX_ERR_BAD_PARAM;
    struct request request = {
        .with_info = done, .context = context, .directives = info, .directive_count = ninfo};
    struct message message = {.type = MESSAGE_JOB_CONTROL,
                              .to = node_number(),
                              .proc = *caller,
                              .request = keep(request)};
    node_send(&message, NULL);
    return PMIX_SUCCESS;
}

void upcalls_run_request(const struct message *message)
{
    struct request *request = message->request;
    pmix_info_t *result;
    PMIX_INFO_CREATE(result, 1);
    PMIX_LOAD_KEY(result->key, request->directives->key);
    request->info = (pmix_data_array_t){PMIX_INFO, 1, result};
    struct job *job =
        node_find_job(message->proc.nspace) ?: node_find_job(node_options()->job.nspace);
    complete_with_info(
        request_run(job, request->directives, request->directive_count, &result->value), request);
}

const pmix_server_module_t upcalls = {
    .fence_nb = fence,
    .direct_modex = request_modex,
    .spawn = spawn,
    .connect = barrier,
    .disconnect = barrier,
    .group = group,
    .job_control = control_job,
};

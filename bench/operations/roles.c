/* The server and the ranks in a run of one operation, and the clocks around it. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adapter/names.h"
#include "bench/fence_data.h"
#include "bench/host.h"
#include "bench/job_data.h"
#include "bench/local_ranks.h"
#include "bench/memory.h"
#include "bench/operations/operation.h"
#include "bench/phases.h"
#include "bench/stores.h"
#include "bench/timing.h"

static struct {
    const struct operation *operation;
    pmix_info_cbfunc_t done;
    void *done_data;
} host;

static void *perform_in_host(void *unused)
{
    (void)unused;
    run->cost.calls = host.operation->perform();
    host.done(PMIX_SUCCESS, NULL, 0, host.done_data, NULL, NULL);
    return NULL;
}

/* The first rank's PMIx_Job_control starts the host's operation. An upcall must not block. */
static pmix_status_t start_host(const pmix_proc_t *caller, const pmix_proc_t targets[],
                                size_t target_count, const pmix_info_t info[], size_t info_count,
                                pmix_info_cbfunc_t done, void *done_data)
{
    (void)caller, (void)targets, (void)target_count, (void)info, (void)info_count;
    host.done = done;
    host.done_data = done_data;
    pthread_t thread;
    if (pthread_create(&thread, NULL, perform_in_host, NULL) != 0)
        fail("cannot start a thread");
    pthread_detach(thread);
    return PMIX_SUCCESS;
}

static pmix_status_t answer_modex(const pmix_proc_t *proc, const pmix_info_t info[],
                                  size_t info_count, pmix_modex_cbfunc_t done, void *done_data)
{
    (void)info, (void)info_count;
    if (proc->rank >= run->job.ranks)
        return PMIX_ERR_NOT_FOUND;
    pmix_byte_object_t data = fence_data_of_rank(&run->job, proc->rank);
    done(PMIX_SUCCESS, data.bytes, data.size, done_data, free, data.bytes);
    return PMIX_SUCCESS;
}

static void register_other_job(const char *folder)
{
    struct job job = run->job;
    job.registration = REGISTER_MAPS;
    struct info_list info = job_data_describe(&job, folder);
    pmix_nspace_t nspace = OTHER_NSPACE;
    must(PMIx_server_register_nspace(nspace, 0, info.items, info.count, NULL, NULL),
         "PMIx_server_register_nspace");
    info_lists_free();
}

void operation_serve(const char *folder, const struct operation *operation)
{
    static pmix_server_module_t upcalls = {
        .fence_nb = host_complete_fence, .direct_modex = answer_modex, .job_control = start_host};
    host.operation = operation;
    host_start_server(folder, &upcalls);
    if (operation->setting == WITH_OTHER_JOB)
        register_other_job(folder);
    host_run_ranks(folder);
}

static double server_cpu_seconds(void)
{
    clockid_t clock;
    if (clock_getcpuclockid(run->server, &clock) != 0)
        fail("cannot read the server's CPU time");
    return seconds_on(clock) - run->host_cpu_seconds;
}

static bool lacks_plugin(const struct operation *operation)
{
    const char *rank = getenv("PMIX_RANK");
    return operation->setting == ALL_LACK_PLUGIN ||
           (operation->setting == ONE_LACKS_PLUGIN && rank && strcmp(rank, "0") == 0);
}

static void perform(const struct operation *operation)
{
    if (operation->actor == HOST && local.index == 0) {
        pmix_info_t *results = NULL;
        size_t count = 0;
        must(PMIx_Job_control(NULL, 0, &FLAG("bench.start"), 1, &results, &count),
             "PMIx_Job_control");
    } else if (operation->actor == EVERY_RANK || local.index == 0) {
        run->cost.calls = operation->perform();
    }
}

void operation_run_rank(const struct operation *operation)
{
    if (lacks_plugin(operation)) {
        unsetenv(PATH_VARIABLE);
        setenv("PMIX_MCA_gds", "hash", true);
    }
    local_init();

    double rank_start = 0, server_start = 0;
    if (operation->setting != ONE_LACKS_PLUGIN && operation->setting != ALL_LACK_PLUGIN) {
        if (operation->setting != BEFORE_FENCE)
            measure_collecting_fence();
        announce_phase("preparing");
        if (operation->prepare)
            operation->prepare();
        local_barrier();
        server_start = server_cpu_seconds();
        rank_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        local_barrier();
    }
    announce_phase("measuring");
    perform(operation);
    local_barrier();
    double ranks = local_reduce(seconds_on(CLOCK_PROCESS_CPUTIME_ID) - rank_start).sum;
    if (local.index == 0) {
        run->cost.ranks = ranks;
        run->cost.server = server_cpu_seconds() - server_start;
    }
    local_barrier();

    bool attached = memory_of(getpid()).attached;
    if (!lacks_plugin(operation))
        store_confirm(attached ? SHMSTORE : "hash");
    else if (attached)
        fail("the plugin reached a rank that was to lack it");
    announce_phase("finalizing");
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
}

#include "bench/host.h"

#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/collects_data.h"
#include "bench/fence_data.h"
#include "bench/job_data.h"
#include "bench/memory.h"
#include "bench/run.h"
#include "bench/timing.h"
#include "common/text.h"

double host_net_seconds(void)
{
    return seconds_now() - run->host_seconds;
}

pmix_status_t host_complete_fence(const pmix_proc_t procs[], size_t proc_count,
                                  const pmix_info_t info[], size_t info_count, char *local,
                                  size_t local_size, pmix_modex_cbfunc_t done, void *done_data)
{
    static uint32_t version;
    if (!collects_data(info, info_count)) {
        done(PMIX_SUCCESS, local, local_size, done_data, free, local);
        return PMIX_SUCCESS;
    }

    double start = seconds_now(), cpu_start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    uint32_t ranks = procs[0].rank == PMIX_RANK_WILDCARD ? run->job.ranks : proc_count;
    struct fence_data *data = fence_data_gather(&run->job, local, local_size, ranks, version);
    /* Another fence carries the same values again, unless the ranks are overwriting them. */
    version += run->job.fences > 0;
    free(local);
    run->host_seconds = run->host_seconds + (seconds_now() - start);
    run->host_cpu_seconds =
        run->host_cpu_seconds + (seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_start);

    done(PMIX_SUCCESS, data->bytes, data->size, done_data, fence_data_free, data);
    return PMIX_SUCCESS;
}

void host_start_server(const char *folder, pmix_server_module_t *upcalls)
{
    char node[16];
    snprintf(node, sizeof(node), NODE_NAME_FORMAT, 0U);

    pmix_info_t info[5] = {0};
    PMIx_Info_load(&info[0], PMIX_SERVER_TMPDIR, folder, PMIX_STRING);
    PMIx_Info_load(&info[1], PMIX_SYSTEM_TMPDIR, folder, PMIX_STRING);
    PMIx_Info_load(&info[2], PMIX_HOSTNAME, node, PMIX_STRING);
    PMIx_Info_load(&info[3], PMIX_NODEID, &(uint32_t){0}, PMIX_UINT32);
    /* Without it, each rank of PMIx 5 or later discovers the hardware in PMIx_Init. */
    bool shares_topology = run->job.registration == REGISTER_AS_PRRTE;
    PMIx_Info_load(&info[4], PMIX_SERVER_SHARE_TOPOLOGY, &shares_topology, PMIX_BOOL);

    run->server = getpid();
    run_set_phase("starting the server");
    double start = seconds_now();
    must(PMIx_server_init(upcalls, info, sizeof(info) / sizeof(*info)), "PMIx_server_init");
    run->outcome.figures[FIGURE_SERVER_INIT] = (seconds_now() - start) * 1e3;
}

void host_register_job(const char *folder)
{
    const struct job *job = &run->job;
    run_set_phase("registering the job");
    struct info_list info = job_data_describe(job, folder);
    malloc_trim(0); /* What making the maps has left in the heap is not the store's. */
    pmix_proc_t proc = {JOB_NSPACE, 0};
    double memory_before = memory_of(getpid()).pss;

    double start = seconds_now();
    must(PMIx_server_register_nspace(proc.nspace, job->local_ranks, info.items, info.count, NULL,
                                     NULL),
         "PMIx_server_register_nspace");
    run->outcome.figures[FIGURE_REGISTER_NSPACE] = (seconds_now() - start) * 1e3;
    for (; proc.rank < job->local_ranks; proc.rank++)
        must(PMIx_server_register_client(&proc, geteuid(), getegid(), NULL, NULL, NULL),
             "PMIx_server_register_client");
    run->outcome.figures[FIGURE_REGISTER] = (seconds_now() - start) * 1e3;
    run->outcome.figures[FIGURE_REGISTER_MEMORY] = memory_of(getpid()).pss - memory_before;
    info_lists_free();
}

static void start_rank(pmix_rank_t rank, char *const *command)
{
    char **environment = text_copy_list(environ);

    /* A store may put off work until here, so this counts as registration. */
    double start = seconds_now();
    must(PMIx_server_setup_fork(&(pmix_proc_t){JOB_NSPACE, rank}, &environment),
         "PMIx_server_setup_fork");
    run->outcome.figures[FIGURE_REGISTER] += (seconds_now() - start) * 1e3;

    int error = run->job.register_only ? 0
                                       : posix_spawnp(&run->rank_pids[rank], command[0], NULL, NULL,
                                                      command, environment);
    if (error)
        fail("cannot start %s (%s)", command[0], strerror(error));
    PMIX_ARGV_FREE(environment);
}

void host_start_ranks(char *const *command)
{
    run_set_phase("starting the ranks");
    for (pmix_rank_t rank = 0; rank < run->job.local_ranks; rank++)
        start_rank(rank, command);
}

void host_await_ranks(void)
{
    for (int status; wait(&status) > 0;) {
        run_set_error_from_exit("a rank", status);
        if (run->failed)
            _exit(EXIT_FAILURE);
    }
}

void host_run_ranks(const char *folder)
{
    host_register_job(folder);
    host_start_ranks((char *[]){"/proc/self/exe", NULL});
    host_await_ranks();
    must(PMIx_server_finalize(), "PMIx_server_finalize");
}

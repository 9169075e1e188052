#include "bench/program.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/fence_data.h"
#include "bench/host.h"
#include "bench/memory.h"
#include "bench/preload.h"
#include "bench/run.h"
#include "bench/stores.h"
#include "bench/timing.h"

static double launch_start; /* by host_net_seconds, as if the ranks started as registration ended */
static atomic_bool has_ended;
static atomic_uint connected;

static bool has_launched(void)
{
    return !isnan(run->outcome.figures[FIGURE_LAUNCH]);
}

static double milliseconds_since_launch(void)
{
    return (host_net_seconds() - launch_start) * 1e3;
}

/* Under shmstore, only the ranks' mappings tell whether they have attached. */
static void confirm_store(uint32_t attached)
{
    bool is_ours = strcmp(run->component, SHMSTORE) == 0;
    const char *store = !is_ours                           ? store_of_clients()
                        : attached >= run->job.local_ranks ? SHMSTORE
                                                           : "hash";
    snprintf(run->outcome.served_by, sizeof(run->outcome.served_by), "%s", store);
    store_confirm(store);
}

/* The ranks wait meanwhile, and the clock with them. */
static void record_launch(void)
{
    double launch = milliseconds_since_launch(), start = seconds_now();
    if (connected < run->job.local_ranks)
        fail("the ranks passed MPI_Init without connecting to the PMIx server");
    fence_data_drop_prepared();
    struct memory ranks = memory_of_group(getpid());
    confirm_store(ranks.attached);

    memory_record_node(getpid(), ranks, run->outcome.figures + FIGURE_MEMORY);
    run->outcome.figures[FIGURE_LAUNCH] = launch;
    run->host_seconds = run->host_seconds + (seconds_now() - start);
}

static void *watch_ranks(void *unused)
{
    (void)unused;
    preload_await_ranks(run->job.local_ranks);
    record_launch();
    run_set_phase("running the program");
    preload_release_ranks();

    /* A rank that sends to a made-up one may wait for ever. */
    sleep(run->job.program_limit);
    if (!has_ended)
        fail("stopped %u s after MPI_Init", run->job.program_limit);
    return NULL;
}

static pmix_status_t count_connection(const pmix_proc_t *proc, void *object, pmix_op_cbfunc_t done,
                                      void *done_data)
{
    (void)proc, (void)object, (void)done, (void)done_data;
    if (connected++ == 0)
        run_set_phase("in MPI_Init");
    return PMIX_OPERATION_SUCCEEDED;
}

static pmix_status_t abort_job(const pmix_proc_t *proc, void *object, int status,
                               const char message[], pmix_proc_t procs[], size_t proc_count,
                               pmix_op_cbfunc_t done, void *done_data)
{
    (void)object, (void)message, (void)procs, (void)proc_count, (void)done, (void)done_data;
    fail("rank %u aborted the job with status %d", proc->rank, status);
}

/* The user's own settings win. */
static void prepare_open_mpi(const char *folder)
{
    /* These transports need no hardware, and find no address for a rank that does not exist. */
    setenv("OMPI_MCA_pml", "ob1", false);
    setenv("OMPI_MCA_btl", "self,vader,tcp", false);
    setenv("OMPI_MCA_btl_tcp_if_include", "lo", false);
    /* A rank that is killed cannot remove its files, but the folder is removed for it. */
    setenv("OMPI_MCA_btl_sm_backing_directory", folder, false);
    setenv("OMPI_MCA_btl_vader_backing_directory", folder, false);
    /* Open MPI 4 takes itself for a singleton under a launcher that it does not know. */
    setenv("OMPI_MCA_schizo", "ompi", false);
}

void program_run_job(const char *folder, char *const *command)
{
    static pmix_server_module_t upcalls = {
        .client_connected = count_connection, .abort = abort_job, .fence_nb = host_complete_fence};
    prepare_open_mpi(folder);
    preload_prepare(folder);
    run_hide_from_children();
    /* The ranks are not in the terminal's foreground, so reading it would stop them. */
    if (!freopen("/dev/null", "r", stdin))
        fail("cannot open /dev/null");

    host_start_server(folder, &upcalls);
    /* Later, this work would have to share the CPUs with ranks that poll while they wait. */
    fence_data_prepare(&run->job);
    host_register_job(folder);
    launch_start = host_net_seconds() - run->outcome.figures[FIGURE_REGISTER] / 1e3;
    host_start_ranks(command);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch_ranks, NULL) != 0)
        fail("cannot start a thread");
    host_await_ranks();
    has_ended = true;
    if (!has_launched())
        fail("the ranks ended without passing MPI_Init");
    run->outcome.figures[FIGURE_PROGRAM] = milliseconds_since_launch();
    must(PMIx_server_finalize(), "PMIx_server_finalize");
}

void program_explain_failure(const char *store)
{
    if (run->fell_back)
        warnx("the program's ranks could not use %s. They may have another libpmix than the "
              "server.",
              store);
    else if (has_launched())
        warnx("under %s the program passed MPI_Init, so its launch was measured, but it did not "
              "end well. The ranks from %u up are made up: it cannot talk to them, as a collective "
              "on MPI_COMM_WORLD does.",
              store, run->job.local_ranks);
    else
        warnx("under %s the program cannot run in the simulated job. It must call MPI_Init, in a "
              "shared MPI library that starts through PMIx, as Open MPI does.",
              store);
}

#include "bench/host.h"

#include <pmix_server.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/board.h"
#include "bench/job_data.h"
#include "bench/memory.h"
#include "bench/timing.h"
#include "bench/wire.h"
#include "tools/text.h"

/* Every fence that reaches us collects data: the ranks meet on the board otherwise. */
static pmix_status_t complete_fence(const pmix_proc_t procs[], size_t proc_count,
                                    const pmix_info_t info[], size_t info_count, char *local,
                                    size_t local_size, pmix_modex_cbfunc_t done, void *done_data)
{
    static uint32_t version;
    (void)info, (void)info_count;

    double start = seconds_now();
    uint32_t ranks = procs[0].rank == PMIX_RANK_WILDCARD ? board->job.ranks : proc_count;
    struct fence_data *data = fence_data_gather(&board->job, local, local_size, ranks, version++);
    free(local);
    board->host_seconds = board->host_seconds + (seconds_now() - start);

    done(PMIX_SUCCESS, data->bytes, data->size, done_data, fence_data_free, data);
    return PMIX_SUCCESS;
}

void host_start_server(const char *folder)
{
    static pmix_server_module_t module = {.fence_nb = complete_fence};
    char node[16];
    snprintf(node, sizeof(node), NODE_NAME_FORMAT, 0U);

    pmix_info_t info[4] = {0};
    PMIx_Info_load(&info[0], PMIX_SERVER_TMPDIR, folder, PMIX_STRING);
    PMIx_Info_load(&info[1], PMIX_SYSTEM_TMPDIR, folder, PMIX_STRING);
    PMIx_Info_load(&info[2], PMIX_HOSTNAME, node, PMIX_STRING);
    PMIx_Info_load(&info[3], PMIX_NODEID, &(uint32_t){0}, PMIX_UINT32);

    board_set_phase("starting the server");
    double start = seconds_now();
    must(PMIx_server_init(&module, info, sizeof(info) / sizeof(*info)), "PMIx_server_init");
    board->outcome.figures[FIGURE_SERVER_INIT] = (seconds_now() - start) * 1e3;
}

static void register_job(const char *folder)
{
    const struct job *job = &board->job;
    board_set_phase("registering the job");
    pmix_data_array_t info = job_data_describe(job, folder);
    pmix_proc_t proc = {JOB_NSPACE, 0};
    double memory_before = memory_of(getpid()).pss;

    double start = seconds_now();
    must(PMIx_server_register_nspace(proc.nspace, job->local_ranks, info.array, info.size, NULL,
                                     NULL),
         "PMIx_server_register_nspace");
    for (; proc.rank < job->local_ranks; proc.rank++)
        must(PMIx_server_register_client(&proc, geteuid(), getegid(), NULL, NULL, NULL),
             "PMIx_server_register_client");
    board->outcome.figures[FIGURE_REGISTER] = (seconds_now() - start) * 1e3;
    board->outcome.figures[FIGURE_REGISTER_MEMORY] = memory_of(getpid()).pss - memory_before;
    PMIX_DATA_ARRAY_DESTRUCT(&info);
}

static void start_rank(pmix_rank_t rank)
{
    char **environment = text_copy_list(environ);

    /* A store may put off work until here, so this counts as registration. */
    double start = seconds_now();
    must(PMIx_server_setup_fork(&(pmix_proc_t){JOB_NSPACE, rank}, &environment),
         "PMIx_server_setup_fork");
    board->outcome.figures[FIGURE_REGISTER] += (seconds_now() - start) * 1e3;

    char *arguments[] = {"get-latency", NULL};
    int error = posix_spawn(NULL, "/proc/self/exe", NULL, NULL, arguments, environment);
    if (error)
        fail("cannot start rank %u: %s", rank, strerror(error));
    PMIX_ARGV_FREE(environment);
}

void host_run_job(const char *folder)
{
    board->server = getpid();
    host_start_server(folder);
    register_job(folder);

    board_set_phase("starting the ranks");
    for (pmix_rank_t rank = 0; rank < board->job.local_ranks; rank++)
        start_rank(rank);

    for (int status; !board->failed && wait(&status) > 0;)
        board_set_error_from_exit("a rank", status);
    if (!board->failed)
        must(PMIx_server_finalize(), "PMIx_server_finalize");
}

/* node-cost runs one node of a simulated job, on whichever stores the environment selects, and
 * prints its peak memory and its CPU time as JSON. The ranks exchange their values, read some, and
 * then overwrite them in further fences. They are this program, started through WRAPPER. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/gets.h"
#include "bench/host.h"
#include "bench/local_ranks.h"
#include "bench/memory.h"
#include "bench/node_cost/peak.h"
#include "bench/phases.h"
#include "bench/store_in_use.h"
#include "bench/stores.h"
#include "bench/supervise.h"
#include "common/json.h"
#include "common/size_text.h"

enum {
    READS = 64, /* about what MPI_Init makes */
    NUMBERS = 5,
};

static const char usage[] =
    "usage: node-cost RANKS LOCAL_RANKS VALUE_SIZE FENCES BYTES_PER_FENCE [WRAPPER...]";

/* All ranks have the same wrapper, so one speaks for all. */
static void note_store(void)
{
    if (local.index == 0)
        snprintf(run->outcome.served_by, sizeof(run->outcome.served_by), "%s",
                 memory_of(getpid()).attached ? SHMSTORE : store_in_use());
}

static void exchange_and_read(void)
{
    local_init();
    measure_collecting_fence();
    srandom(local.index);
    for (int i = 0; i < READS; i++) {
        struct query query = query_for_case(CASE_RANDOM);
        check_queries(&query, 1);
    }
    if (run->job.fences > 0)
        measure_overwriting_fences();
    note_store();
    local_barrier();
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
}

static void serve(const char *folder, const void *command)
{
    static pmix_server_module_t upcalls = {.fence_nb = host_complete_fence};
    host_start_server(folder, &upcalls);
    host_register_job(folder);
    host_start_ranks(command);
    host_await_ranks();
    must(PMIx_server_finalize(), "PMIx_server_finalize");
}

static uint32_t number_from(const char *text, uint64_t least, uint64_t most)
{
    uint64_t number;
    if (!parse_size(text, &number) || number < least || number > most)
        errx(2, "'%s' is out of range; %s", text, usage);
    return number;
}

static double milliseconds_of(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
    if (run_join()) {
        exchange_and_read();
        return 0;
    }
    if (argc <= NUMBERS)
        errx(2, "%s", usage);
    struct job job = {.simulated = true,
                      .registration = REGISTER_AS_PRRTE,
                      .keys = 4,
                      .time_limit = 300,
                      .ranks = number_from(argv[1], 1, 1 << 20)};
    job.local_ranks =
        number_from(argv[2], 1, job.ranks < MAX_LOCAL_RANKS ? job.ranks : MAX_LOCAL_RANKS);
    job.value_size = number_from(argv[3], sizeof(struct stamp), 16 << 20);
    job.fences = number_from(argv[4], 0, 10000);
    job.overwrite = number_from(argv[5], 0, UINT32_MAX);
    run_create(&job);

    char *command[argc - NUMBERS + 1];
    for (int i = NUMBERS + 1; i <= argc; i++)
        command[i - NUMBERS - 1] = i < argc ? argv[i] : realpath("/proc/self/exe", NULL);
    command[argc - NUMBERS] = NULL;

    setenv("TMPDIR", "/dev/shm", true); /* so that a store's files count as memory */
    peak_start_watching();
    supervise(serve, command, "node-cost");
    double peak = peak_stop_watching();
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);

    json_object *json = json_new_object();
    json_set(json, "error", run->failed ? json_string(run->outcome.error) : NULL);
    json_set(json, "served_by", json_string(run->outcome.served_by));
    json_set(json, "peak_mib", json_object_new_double(peak));
    json_set(json, "cpu_ms",
             json_object_new_double(milliseconds_of(used.ru_utime) +
                                    milliseconds_of(used.ru_stime) - run->host_cpu_seconds * 1e3));
    puts(json_object_to_json_string(json));
    return run->failed;
}

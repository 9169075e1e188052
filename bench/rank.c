/* The order of a rank's phases, and the small ones among them. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/local_ranks.h"
#include "bench/memory.h"
#include "bench/phases.h"
#include "bench/store_in_use.h"
#include "bench/stores.h"

static void measure_init(void)
{
    double seconds = local_init();
    double slowest = local_reduce(seconds).max * 1e3;
    record_figure(FIGURE_CLIENT_INIT, slowest);
    record_figure(FIGURE_INIT, run->outcome.figures[FIGURE_REGISTER] + slowest);
}

/* libpmix falls back to hash without a word. */
static void confirm_store(void)
{
    const char *store = store_in_use();
    if (memory_of(getpid()).attached)
        store = SHMSTORE;
    else if (strcmp(store, SHMSTORE) == 0)
        store = "hash";
    if (local.index == 0)
        snprintf(run->outcome.served_by, sizeof(run->outcome.served_by), "%s", store);
    local_barrier();
    if (run->job.simulated)
        store_confirm(store);
}

/* A real launcher's server is not ours to measure. */
static void measure_memory(enum figure first)
{
    announce_phase("measuring memory");
    local_barrier();
    struct memory client = memory_of(getpid()), ranks = {0};
    ranks.pss = local_reduce(client.pss).sum;
    ranks.segment_pss = local_reduce(client.segment_pss).sum;
    if (!run->job.simulated)
        record_figure(first + MEMORY_NODE_PSS, ranks.pss);
    else if (local.index == 0)
        memory_record_node(run->server, ranks, run->outcome.figures + first);
    record_figure(first + MEMORY_CLIENT_MAPPED, local_reduce(client.mapped).max);
    record_figure(first + MEMORY_CLIENT_RESIDENT, local_reduce(client.resident).max);
}

static void measure_gets(void)
{
    measure_reading_peers();
    check_all_values();
    confirm_store();
    measure_memory(FIGURE_MEMORY);
    measure_latency();
    if (run->job.readers > 1)
        measure_concurrent_readers();
    if (run->job.fences > 0) {
        measure_overwriting_fences();
        measure_memory(FIGURE_MEMORY_AFTER);
    }
}

void run_rank(void)
{
    measure_init();
    confirm_store();
    measure_collecting_fence();
    if (run->job.launch_only) {
        check_some_values();
        measure_memory(FIGURE_MEMORY);
    } else {
        measure_gets();
    }
    confirm_store();
    announce_phase("finalizing");
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
}

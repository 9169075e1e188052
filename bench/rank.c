/* The order of a rank's phases, and the small ones among them. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/memory.h"
#include "bench/phases.h"
#include "bench/stores.h"
#include "bench/team.h"

static void measure_init(void)
{
    double seconds = team_join();
    double slowest = team_spread(seconds).max * 1e3;
    team_record(FIGURE_CLIENT_INIT, slowest);
    team_record(FIGURE_INIT, board->outcome.figures[FIGURE_REGISTER] + slowest);
}

/* libpmix falls back to hash without a word. No figure may go under the wrong name. */
static void confirm_store(void)
{
    const char *store = store_in_use();
    if (memory_of(getpid()).maps_shmstore)
        store = SHMSTORE;
    else if (strcmp(store, SHMSTORE) == 0)
        store = "hash";
    if (team.index == 0)
        snprintf(board->outcome.served_by, sizeof(board->outcome.served_by), "%s", store);
    team_meet();
    if (board->job.simulated && strcmp(store, board->component) != 0) {
        board->fell_back = true;
        fail("served by %s instead", store);
    }
}

/* A real launcher's server is not ours to measure. */
static void measure_memory(enum figure first)
{
    team_announce("measuring memory");
    team_meet();
    struct memory client = memory_of(getpid()), server = {0};
    if (board->job.simulated && team.index == 0) {
        server = memory_of(board->server);
        team_record(first + MEMORY_SERVER_PSS, server.pss);
        team_record(first + MEMORY_SERVER_MAPPED, server.mapped);
        team_record(first + MEMORY_SERVER_RESIDENT, server.resident);
    }
    team_record(first + MEMORY_NODE_PSS, server.pss + team_spread(client.pss).sum);
    team_record(first + MEMORY_CLIENT_MAPPED, team_spread(client.mapped).max);
    team_record(first + MEMORY_CLIENT_RESIDENT, team_spread(client.resident).max);
}

void run_rank(void)
{
    measure_init();
    confirm_store();
    measure_first_fence();
    measure_reading_peers();
    check_all_values();
    confirm_store();
    measure_memory(FIGURE_MEMORY);
    measure_latency();
    if (board->job.readers > 1)
        measure_concurrent_readers();
    if (board->job.fences > 0) {
        measure_overwriting_fences();
        measure_memory(FIGURE_MEMORY_AFTER);
    }
    confirm_store();
    team_announce("finalizing");
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
}

/* Reading the whole job. A store too slow to finish within the read limit is sampled. */
#include <sys/param.h>

#include "bench/gets.h"
#include "bench/local_ranks.h"
#include "bench/phases.h"
#include "bench/timing.h"

enum {
    GETS_PER_CLOCK_READING = 64,
    SAMPLED_VALUES = 8,
};

static double sampling_deadline(void)
{
    return seconds_now() + run->job.read_limit;
}

/* As when a runtime wires up: one key of each peer, in rank order, straight after the fence. */
void measure_reading_peers(void)
{
    const struct job *job = &run->job;
    announce_phase("reading every peer");
    struct query *queries = scratch_alloc(job->ranks * sizeof(*queries));
    for (uint32_t rank = 0; rank < job->ranks; rank++)
        queries[rank] = query_for_value(rank, rank % job->keys);

    local_barrier();
    double start = seconds_now(), deadline = sampling_deadline(), end = start;
    uint32_t done = 0;
    while (done < job->ranks && end < deadline) {
        uint32_t count = MIN(GETS_PER_CLOCK_READING, job->ranks - done);
        run_queries(queries + done, count);
        done += count;
        end = seconds_now();
    }

    double share = local_reduce(done).sum / job->ranks / job->local_ranks;
    end = local_reduce(end).max;
    record_figure(FIGURE_READ_PEERS, (end - local_reduce(start).min) * 1e3 / share);
    record_figure(FIGURE_PEERS_READ, 100 * share);
    scratch_free(queries, job->ranks * sizeof(*queries));
}

/* The node's ranks divide the job's values among them. */
void check_all_values(void)
{
    const struct job *job = &run->job;
    announce_phase("checking every value");
    uint64_t values = (uint64_t)job->ranks * job->keys, checked = 0;
    double deadline = sampling_deadline();

    for (uint64_t i = local.index; i < values && seconds_now() < deadline; i += job->local_ranks) {
        struct query query = query_for_value(i / job->keys, i % job->keys);
        check_queries(&query, 1);
        checked++;
    }
    record_figure(FIGURE_VALUES_CHECKED, 100 * local_reduce(checked).sum / values);
}

/* Each rank checks a few values from all over the job, which shows that the fence brought them. */
void check_some_values(void)
{
    const struct job *job = &run->job;
    announce_phase("checking some values");
    for (uint64_t i = 0; i < SAMPLED_VALUES; i++) {
        uint32_t back = (i * job->ranks / SAMPLED_VALUES + local.index) % job->ranks;
        struct query query = query_for_value(job->ranks - 1 - back, i % job->keys);
        check_queries(&query, 1);
    }
}

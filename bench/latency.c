/* The latency of each case, in the leader while the others sleep.
 *
 * Reading the clock costs as much as a fast get. So the median is taken over batches, and only the
 * 99th percentile, which a batch would hide, over single gets less the cost of the clock.
 * The cases take turns, so that a change in the machine's speed hits them and the floor alike. */
#include <sys/param.h>

#include "bench/gets.h"
#include "bench/local_ranks.h"
#include "bench/phases.h"
#include "bench/timing.h"
#include "bench/views.h"

enum {
    ROUNDS = 8,
    BATCH = 64,
    MAX_BATCHES_PER_TURN = 256,
    MAX_BATCHES = ROUNDS * MAX_BATCHES_PER_TURN,
};

static const double turn_seconds = 0.025;

struct samples {
    size_t count; /* of batches */
    double batches[MAX_BATCHES];
    double singles[MAX_BATCHES * BATCH];
};

static double time_queries(const struct query *queries, size_t count)
{
    void (*execute)(const struct query *, size_t) =
        queries->kind == CASE_VIEW ? run_views : run_queries;
    double start = seconds_now();
    execute(queries, count);
    return (seconds_now() - start) * 1e9;
}

static double clock_cost(void)
{
    double samples[1001];
    const size_t count = sizeof(samples) / sizeof(*samples);
    for (size_t i = 0; i < count; i++) {
        double start = seconds_now();
        samples[i] = (seconds_now() - start) * 1e9;
    }
    return percentile(samples, count, 50);
}

/* Times a batch, `step` gets at a time. A full check beforehand would warm the caches. */
static void time_batch(enum get_case kind, size_t step, double *nanoseconds)
{
    struct query queries[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        queries[i] = query_for_case(kind);
    for (size_t i = 0; i < BATCH; i += step)
        *nanoseconds++ = time_queries(queries + i, step);
    if (kind == CASE_VIEW)
        check_view(queries);
    else
        check_queries(queries, kind == CASE_RANDOM || kind == CASE_ARRAY ? BATCH : 1);
}

static void take_turn(enum get_case kind, struct samples *samples)
{
    double deadline = seconds_now() + turn_seconds;
    size_t limit = samples->count + MAX_BATCHES_PER_TURN;
    do {
        time_batch(kind, BATCH, &samples->batches[samples->count]);
        time_batch(kind, 1, &samples->singles[samples->count * BATCH]);
    } while (++samples->count < limit && seconds_now() < deadline);
}

static void measure_cases(void)
{
    struct samples *samples = scratch_alloc(CASE_COUNT * sizeof(*samples));
    bool has_views = views_open();
    plain_array_create();
    for (int round = 0; round < ROUNDS; round++)
        for (int kind = 0; kind < CASE_COUNT; kind++)
            if (kind != CASE_VIEW || has_views)
                take_turn(kind, &samples[kind]);
    plain_array_free();
    views_close();

    double clock = clock_cost();
    for (int kind = 0; kind < CASE_COUNT; kind++) {
        struct samples *taken = &samples[kind];
        double batch = percentile(taken->batches, taken->count, 50);
        record_figure(FIGURE_MEDIAN + kind, (batch - clock) / BATCH);
        record_figure(FIGURE_P99 + kind,
                      percentile(taken->singles, taken->count * BATCH, 99) - clock);
    }
    scratch_free(samples, CASE_COUNT * sizeof(*samples));
}

void measure_latency(void)
{
    announce_phase("timing gets");
    local_barrier();
    if (local.index == 0)
        measure_cases();
    local_barrier();
}

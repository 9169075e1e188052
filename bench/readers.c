/* Several threads, or several processes, reading at once: the slowest against one reading alone. */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "bench/gets.h"
#include "bench/local_ranks.h"
#include "bench/phases.h"
#include "bench/timing.h"

enum {
    ROUNDS = 7,
    BATCH = 64,
    QUERIES =
        64 * BATCH, /* of random ranks; all readers ask the same, which shows contention best */
};

static const double turn_seconds = 0.05;

struct reader {
    pthread_t thread;
    pthread_barrier_t *start;
    const struct query *queries;
    double speed;
};

/* Returns gets per second. */
static double read_for_a_turn(const struct query *queries)
{
    double start = seconds_now(), elapsed;
    size_t done = 0;
    do {
        run_queries(queries + done % QUERIES, BATCH);
        done += BATCH;
        elapsed = seconds_now() - start;
    } while (elapsed < turn_seconds);
    return done / elapsed;
}

static void *run_reader(void *argument)
{
    struct reader *reader = argument;
    pthread_barrier_wait(reader->start);
    reader->speed = read_for_a_turn(reader->queries);
    return NULL;
}

/* New threads often start on one CPU, and would take turns until the scheduler parts them. */
static void start_on_own_cpu(struct reader *reader, uint32_t index)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0)
        fail("cannot list the CPUs (%s)", strerror(errno));
    uint32_t chosen = index % CPU_COUNT(&cpus), seen = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && seen++ != chosen)
            CPU_CLR(cpu, &cpus);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
    if (!error)
        error = pthread_create(&reader->thread, &attributes, run_reader, reader);
    pthread_attr_destroy(&attributes);
    if (error)
        fail("cannot start a thread on its CPU (%s)", strerror(error));
}

static double slowest_of_threads(const struct query *queries, uint32_t count)
{
    struct reader readers[MAX_LOCAL_RANKS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, count);
    for (uint32_t i = 0; i < count; i++) {
        readers[i] = (struct reader){.start = &start, .queries = queries};
        start_on_own_cpu(&readers[i], i);
    }
    double slowest = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        pthread_join(readers[i].thread, NULL);
        slowest = MIN(slowest, readers[i].speed);
    }
    pthread_barrier_destroy(&start);
    return slowest;
}

static double slowest_of_processes(const struct query *queries, uint32_t count)
{
    local_barrier();
    return local_reduce(local.index < count ? read_for_a_turn(queries) : INFINITY).min;
}

static void compare_with_one_alone(const struct query *queries, enum figure of_threads,
                                   enum figure of_processes)
{
    uint32_t count = run->job.readers;
    if (local.index < count)
        check_queries(queries, QUERIES);

    double threads[ROUNDS] = {0}, processes[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double alone = slowest_of_processes(queries, 1);
        processes[round] = 100 * slowest_of_processes(queries, count) / alone;
        if (local.index == 0)
            threads[round] = 100 * slowest_of_threads(queries, count) / alone;
    }
    record_figure(of_threads, percentile(threads, ROUNDS, 50));
    if (count <= run->job.local_ranks)
        record_figure(of_processes, percentile(processes, ROUNDS, 50));
}

void measure_concurrent_readers(void)
{
    announce_phase("reading at once");
    struct query *queries = scratch_alloc(QUERIES * sizeof(*queries));
    for (size_t i = 0; i < QUERIES; i++)
        queries[i] = query_for_value(i * 2654435761U % run->job.ranks, i % run->job.keys);
    compare_with_one_alone(queries, FIGURE_THREADS, FIGURE_PROCESSES);

    /* The floor contributions nothing, so what it loses is lost to the machine. */
    for (size_t i = 0; i < QUERIES; i++)
        queries[i] = query_for_case(CASE_FLOOR);
    compare_with_one_alone(queries, FIGURE_FLOOR_THREADS, FIGURE_FLOOR_PROCESSES);
    scratch_free(queries, QUERIES * sizeof(*queries));
}

/* The page that the processes of one run share. What they have written to it survives a crash.
 * In a real job each rank has a private one. */
#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include <pmix.h>
#include <pthread.h>
#include <stdatomic.h>

#include "bench/figures.h"
#include "bench/job.h"

#define RUN_STATE_NAME "get-latency-run"

/* The CPU seconds that a number of calls took, in all local ranks together and in the server. */
struct cpu_cost {
    double ranks, server;
    uint32_t calls;
};

struct run_state {
    struct job job;
    struct outcome outcome;
    atomic_bool failed; /* the first to set it writes outcome.error */
    bool fell_back;     /* another store has served a rank */
    char phase[64];     /* completes "timed out while ..." */
    char component[32]; /* that is meant to serve the ranks */
    pid_t server;
    pid_t rank_pids[MAX_LOCAL_RANKS];
    _Atomic double host_seconds; /* spent so far on playing the other nodes */
    _Atomic double host_cpu_seconds;
    struct cpu_cost cost;
    pthread_barrier_t barrier;
    double contributions[MAX_LOCAL_RANKS];
};

extern struct run_state *run;

/* Starts a new run. In a simulated job, programs started from here on can join it. */
void run_create(const struct job *job);
void run_hide_from_children(void);
/* Returns false unless this process is a rank of a simulated job. */
bool run_join(void);

__attribute__((format(printf, 1, 2))) void run_set_phase(const char *format, ...);
__attribute__((format(printf, 1, 2))) void run_set_error(const char *format, ...);
void run_set_error_from_exit(const char *who, int wait_status);

/* These end the process, and so the run. Before a run, they print the reason. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
void must(pmix_status_t status, const char *call);

/* Zeroed pages that bypass malloc, so that our buffers leave no trace in the measured memory. */
void *scratch_alloc(size_t size);
void scratch_free(void *scratch, size_t size);

#endif

/* The ranks of this node. In a simulated job they meet in shared memory, so that the store under
 * test sees none of it. In a real job they have only PMIx. */
#ifndef BENCH_LOCAL_RANKS_H
#define BENCH_LOCAL_RANKS_H

#include "bench/run.h"

struct local_ranks {
    pmix_proc_t self;
    uint32_t index; /* on the node; 0 leads */
    pmix_rank_t ranks[MAX_LOCAL_RANKS];
};

extern struct local_ranks local;

struct reduction {
    double min, max, sum;
};

/* Calls PMIx_Init and returns the seconds that it took. Puts a real job's size in the run's state.
 */
double local_init(void);
/* Sleeps until all have come. */
void local_barrier(void);
/* All call it; only the leader's result is valid. */
struct reduction local_reduce(double contribution);

/* These do nothing except in the leader. */
void record_figure(enum figure figure, double value);
void announce_phase(const char *phase);

#endif

/* The ranks of this node. In a simulated job they meet on the board, so that the store under test
 * sees none of it. In a real job they have only PMIx. */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

#include "bench/board.h"

struct team {
    pmix_proc_t me;
    uint32_t index; /* on the node; 0 leads */
    pmix_rank_t ranks[MAX_LOCAL_RANKS];
};

extern struct team team;

struct spread {
    double min, max, sum;
};

/* Calls PMIx_Init and returns the seconds that it took. Puts a real job's size on the board. */
double team_join(void);
/* Sleeps until all have come. */
void team_meet(void);
/* All call it; only the leader's result is valid. */
struct spread team_spread(double share);

/* These do nothing except in the leader. */
void team_record(enum figure figure, double value);
void team_announce(const char *phase);

#endif

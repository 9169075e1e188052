/* The peak memory of the run's server and ranks: their private memory, and all shared memory that
 * has appeared on the machine meanwhile. That includes a segment which only an idle rank keeps. */
#ifndef BENCH_NODE_COST_PEAK_H
#define BENCH_NODE_COST_PEAK_H

void peak_start_watching(void);

/* Returns MiB. */
double peak_stop_watching(void);

#endif

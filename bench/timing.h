/* Taking times, and summing them up. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stddef.h>
#include <time.h>

/* Sorts `samples`. Returns NaN if there are none. */
double percentile(double *samples, size_t count, double percent);
double seconds_on(clockid_t clock);
double seconds_now(void);

#endif

/* What a rank measures. All ranks call each phase, and the leader records its figures. */
#ifndef BENCH_PHASES_H
#define BENCH_PHASES_H

void measure_collecting_fence(void);
void measure_overwriting_fences(void);

void measure_reading_peers(void);
void check_all_values(void);
void check_some_values(void);

void measure_latency(void);
void measure_concurrent_readers(void);

/* A rank's whole life, from PMIx_Init to PMIx_Finalize. */
void run_rank(void);

#endif

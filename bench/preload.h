/* Learning when the ranks of a program that we did not write have passed MPI_Init. */
#ifndef BENCH_PRELOAD_H
#define BENCH_PRELOAD_H

/* Sets the environment so that the programs started from here on stop after MPI_Init. */
void preload_prepare(const char *folder);
void preload_await_ranks(unsigned count);
void preload_release_ranks(void);

#endif

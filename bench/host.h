/* The simulated launcher: a real PMIx server with real clients, on one node of the board's job. */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

/* Both keep their files in `folder`. */
void host_start_server(const char *folder);
void host_run_job(const char *folder);

#endif

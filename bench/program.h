/* The user's MPI program as the local ranks of the simulated job. */
#ifndef BENCH_PROGRAM_H
#define BENCH_PROGRAM_H

/* In the server's process: runs the job, and records its launch time and the node's memory. */
void program_run_job(const char *folder, char *const *command);

/* Explains the failure of a run, where the reason alone would leave the user guessing. */
void program_explain_failure(const char *store);

#endif

/* Runs work that may crash or hang, and cleans up after it. */
#ifndef BENCH_SUPERVISE_H
#define BENCH_SUPERVISE_H

/* Calls `work` in a child process, with a fresh temporary folder and the run's time limit.
 * A failure is left in the run's state. A terminal meanwhile shows `label` and the run's phase. */
void supervise(void (*work)(const char *folder, const void *argument), const void *argument,
               const char *label);

#endif

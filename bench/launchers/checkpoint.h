/* How a rank tells bench/launchers/run that it has passed a stage. ranks.py is the other end. */
#ifndef BENCH_LAUNCHERS_CHECKPOINT_H
#define BENCH_LAUNCHERS_CHECKPOINT_H

/* Reports a stage that began at `start`, and returns when the node has been measured. */
void checkpoint_pass(double start, const char *store);
_Noreturn void checkpoint_fail(const char *call, const char *reason);

#endif

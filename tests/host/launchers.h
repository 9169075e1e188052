/* Registrations with the keys, types and order of real launchers. Paths and hardware are made up.
 * Three quirks apply: under JOB_SPARSE the ranks are not bound, under JOB_MINIMAL the job has too
 * many nodes for each rank to get a hostname, and under JOB_ALIASES PRRTE knows nodes' aliases. */
#ifndef TESTS_HOST_LAUNCHERS_H
#define TESTS_HOST_LAUNCHERS_H

#include "tests/host/job.h"

/* Open MPI 4.1. It numbers the nodes from mpirun's own, whether or not that has ranks. */
void add_as_orte(void *list, const struct job *job, uint32_t server);

/* PRRTE 3.0, which numbers them in the same way. */
void add_as_prrte(void *list, const struct job *job, uint32_t server);

/* Slurm 24.11, which knows only one app. */
void add_as_slurm(void *list, const struct job *job, uint32_t server);

#endif

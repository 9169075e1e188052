/* Over ssh, Open MPI's mpirun passes its environment on neither to its daemons nor to its ranks. */
#ifndef TOOLS_COMPARE_OPEN_MPI_H
#define TOOLS_COMPARE_OPEN_MPI_H

/* Has any mpirun put `agent` before the name of its daemon, unless the user has set an agent. */
void open_mpi_start_daemons_through(char **words, const char *agent);

/* If the command runs mpirun, has that give the variable to all ranks. It takes over `words`, which
 * are allocated, and returns the new ones. It may change the environment instead. */
char **open_mpi_forward(char **words, const char *variable);

#endif

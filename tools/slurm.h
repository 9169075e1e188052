/* What can be told of Slurm on this node without asking its controller. */
#ifndef TOOLS_SLURM_H
#define TOOLS_SLURM_H

#include <stdbool.h>

#include "tools/parameter_file.h"

bool has_slurm_daemon(void);

/* The parameters of PMIx that PMIxEnv in mpi.conf sets, as if they were a parameter file. */
const struct parameter_file *slurm_parameters(void);

#endif

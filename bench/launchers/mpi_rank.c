/* Calls MPI_Init. It waits once before that, while the absent nodes' values are made. */
#include <mpi.h>

#include "bench/launchers/checkpoint.h"
#include "bench/store_in_use.h"
#include "bench/timing.h"

int main(int argc, char **argv)
{
    checkpoint_pass(seconds_now(), "none");
    double start = seconds_now();
    MPI_Init(&argc, &argv);
    checkpoint_pass(start, store_in_use());
    return MPI_Finalize();
}

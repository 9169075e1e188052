/* An MPI program that keeps many spawned jobs alive, and then spawns a larger one. Every process
 * reports. mpirun needs descriptors for each of them. */
#include <mpi.h>
#include <stdlib.h>

#include "tests/mpi/report.h"

enum {
    SMALL_JOBS = 14,
    LAST_JOB_RANKS = 12,
};

static void report_as(const char *role)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    report(role, rank, size);
}

static void end_together(MPI_Comm *other_job)
{
    MPI_Barrier(*other_job);
    MPI_Comm_disconnect(other_job);
}

static void spawn_all(char *program)
{
    MPI_Comm jobs[SMALL_JOBS + 1];
    for (int i = 0; i <= SMALL_JOBS; i++)
        MPI_Comm_spawn(program, MPI_ARGV_NULL, i < SMALL_JOBS ? 1 : LAST_JOB_RANKS, MPI_INFO_NULL,
                       0, MPI_COMM_SELF, &jobs[i], MPI_ERRCODES_IGNORE);
    for (int i = 0; i <= SMALL_JOBS; i++)
        end_together(&jobs[i]);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    report_as(parent == MPI_COMM_NULL ? "parent" : "child");
    if (parent == MPI_COMM_NULL)
        spawn_all(argv[0]);
    else
        end_together(&parent);
    MPI_Finalize();
    return EXIT_SUCCESS;
}

/* Prints how long the slowest rank spent in MPI_Init, and how many ranks map a segment. It fails
 * unless every rank can reach every other. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/timing.h"

static int maps_segment(void)
{
    char line[8192];
    int found = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        return 0;
    while (fgets(line, sizeof(line), maps))
        found |= strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return found;
}

static void greet_all(int rank, int ranks)
{
    int sent[ranks], received[ranks];
    for (int peer = 0; peer < ranks; peer++)
        sent[peer] = rank * ranks + peer;
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < ranks; peer++)
        if (received[peer] != peer * ranks + rank)
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    double start = seconds_now();
    MPI_Init(&argc, &argv);
    double mine = (seconds_now() - start) * 1e3, slowest;

    int rank, ranks, attached = maps_segment(), all_attached;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    greet_all(rank, ranks);
    MPI_Reduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Reduce(&attached, &all_attached, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("{\"ranks\": %d, \"ranks_on_shmstore\": %d, \"mpi_init_ms\": %.3f}\n", ranks,
               all_attached, slowest);
    MPI_Finalize();
    return EXIT_SUCCESS;
}

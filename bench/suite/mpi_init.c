/* The smallest MPI program, for a simulated job: it prints the size of its world. With --exchange,
 * for a real job, every rank also sends to every other, and it prints how long the slowest rank
 * spent in MPI_Init and how many ranks map a segment. */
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

static void exchange_with_all(int rank, int ranks)
{
    int sent[ranks], received[ranks];
    for (int peer = 0; peer < ranks; peer++)
        sent[peer] = rank * ranks + peer;
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < ranks; peer++)
        if (received[peer] != peer * ranks + rank)
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void print_launch(int rank, int ranks, double milliseconds)
{
    double slowest;
    int attached = maps_segment(), all_attached;
    MPI_Reduce(&milliseconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Reduce(&attached, &all_attached, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("{\"ranks\": %d, \"ranks_on_shmstore\": %d, \"mpi_init_ms\": %.3f}\n", ranks,
               all_attached, slowest);
}

int main(int argc, char **argv)
{
    double start = seconds_now();
    MPI_Init(&argc, &argv);
    double milliseconds = (seconds_now() - start) * 1e3;

    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc > 1 && strcmp(argv[1], "--exchange") == 0) {
        exchange_with_all(rank, ranks);
        print_launch(rank, ranks, milliseconds);
    } else if (rank == 0) {
        printf("{\"ranks\": %d}\n", ranks);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}

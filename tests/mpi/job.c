/*
 * An ordinary MPI program that knows nothing of PMIx: job [alltoall|spawn|spawn-multiple].
 * A process reports only after every value that it received has proved right.
 */
#include "tests/mpi/report.h"

#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHILDREN = 3
};

static int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static int size_of(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

static int message(int from, int to)
{
    return from * 1000 + to;
}

/* Every pair of ranks talks, so every rank needs every peer's address from the store. */
static void check_alltoall(MPI_Comm comm)
{
    int rank = rank_in(comm);
    int size = size_of(comm);
    int sent[size];
    int received[size];

    for (int peer = 0; peer < size; peer++)
        sent[peer] = message(rank, peer);
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, comm);
    for (int peer = 0; peer < size; peer++)
        if (received[peer] != message(peer, rank))
            errx(1, "rank %d received %d from rank %d", rank, received[peer], peer);
}

static void check_both_jobs(MPI_Comm other_job)
{
    MPI_Comm both;
    MPI_Intercomm_merge(other_job, 0, &both);
    check_alltoall(both);
    MPI_Comm_free(&both);
    MPI_Comm_disconnect(&other_job);
}

static MPI_Comm spawn(char *program)
{
    char *arguments[] = {"child", NULL};
    MPI_Comm children;
    MPI_Comm_spawn(program, arguments, CHILDREN, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    return children;
}

static MPI_Comm spawn_multiple(char *program)
{
    char *programs[] = {program, program};
    char *child[] = {"child", NULL};
    char **arguments[] = {child, child};
    int counts[] = {1, CHILDREN - 1};
    MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    MPI_Comm children;
    MPI_Comm_spawn_multiple(2, programs, arguments, counts, infos, 0, MPI_COMM_WORLD, &children,
                            MPI_ERRCODES_IGNORE);
    return children;
}

static MPI_Comm parents(void)
{
    MPI_Comm comm;
    MPI_Comm_get_parent(&comm);
    return comm;
}

/* The role ends in the number of the rank's app, which MPI learns from the store as well. */
static void report_role(const char *kind)
{
    int *app;
    int known;
    char role[32];
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &app, &known);
    snprintf(role, sizeof role, "%s.%d", kind, known ? *app : -1);
    report(role, rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "alltoall";

    MPI_Init(&argc, &argv);
    check_alltoall(MPI_COMM_WORLD);
    if (strcmp(mode, "spawn") == 0)
        check_both_jobs(spawn(argv[0]));
    else if (strcmp(mode, "spawn-multiple") == 0)
        check_both_jobs(spawn_multiple(argv[0]));
    else if (strcmp(mode, "child") == 0)
        check_both_jobs(parents());
    else if (strcmp(mode, "alltoall") != 0)
        errx(2, "unknown mode %s", mode);
    report_role(strcmp(mode, "child") == 0 ? "child" : "app");
    MPI_Finalize();
    return EXIT_SUCCESS;
}

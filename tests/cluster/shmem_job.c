/* An ordinary OpenSHMEM program: each PE writes to every other, and checks what it was sent. */
#include "tests/mpi/report.h"

#include <err.h>
#include <shmem.h>
#include <stdlib.h>

int main(void)
{
    shmem_init();
    int me = shmem_my_pe();
    int size = shmem_n_pes();
    int *inbox = shmem_calloc(size, sizeof *inbox);
    if (!inbox)
        errx(1, "shmem_calloc failed");
    /* Open MPI's shmem_calloc clears the memory after its own barrier. */
    shmem_barrier_all();

    for (int peer = 0; peer < size; peer++)
        shmem_int_p(&inbox[me], me + 1, peer);
    shmem_barrier_all();
    for (int peer = 0; peer < size; peer++)
        if (inbox[peer] != peer + 1)
            errx(1, "PE %d received %d from PE %d", me, inbox[peer], peer);

    report("pe", me, size);
    shmem_free(inbox);
    shmem_finalize();
    return EXIT_SUCCESS;
}

/* What the host frees after a registration goes back to the kernel, if the job is large. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/gate/host.h"

enum {
    BLOCKS = 4096,
    BLOCK_SIZE = 5000, /* like one rank's array */
};

static bool is_resident(char *address)
{
    unsigned char resident;
    if (mincore(address - (uintptr_t)address % getpagesize(), 1, &resident) != 0)
        err(1, "mincore");
    return resident & 1;
}

static void fork_once(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void register_and_free(void)
{
    static char *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = memset(must_have(malloc(BLOCK_SIZE)), 1, BLOCK_SIZE);
    register_job(JOB, variant_has("elsewhere"), variant_is("large") ? 1024 : 16, NO_INFOS);
    if (variant_has("late"))
        sleep(1);
    /* The last block stays, and keeps glibc from shrinking the heap by itself. */
    for (size_t i = 0; i < BLOCKS - 1; i++)
        free(blocks[i]);
    char *freed = blocks[BLOCKS / 2];
    if (variant_has("fork"))
        fork_once();
    else
        for (int tries = 0; tries < 1000 && is_resident(freed); tries++)
            usleep(10000);
    puts(is_resident(freed) ? "kept" : "given back");
}

const struct test_case heap_case = {"heap", register_and_free, NULL};

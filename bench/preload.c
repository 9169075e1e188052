#include "bench/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/preload/protocol.h"
#include "bench/run.h"
#include "common/text.h"

/* The library is part of this program, so it cannot be missing, or lie under a path with a space,
 * which LD_PRELOAD cannot name. */
__asm__(".pushsection .rodata\n"
        "library_start: .incbin \"mpi_init.so\"\n"
        "library_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char library_start[], library_end[];

static int fifo;

static void add_library(void)
{
    ssize_t size = (ssize_t)((uintptr_t)library_end - (uintptr_t)library_start);
    int file = memfd_create("get-latency-preload", MFD_CLOEXEC);
    if (file < 0 || write(file, library_start, size) != size)
        fail("cannot prepare the library that watches MPI_Init (%s)", strerror(errno));
    char *list = text_format("/proc/%d/fd/%d %s", getpid(), file, getenv("LD_PRELOAD") ?: "");
    setenv("LD_PRELOAD", list, true);
    free(list);
}

void preload_prepare(const char *folder)
{
    char *path = text_format("%s/launch", folder);
    fifo = mkfifo(path, S_IRUSR | S_IWUSR) == 0 ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fifo < 0 || flock(fifo, LOCK_EX) != 0)
        fail("cannot make a FIFO (%s)", strerror(errno));
    setenv(LAUNCH_FIFO_VARIABLE, path, true);
    free(path);
    add_library();
}

void preload_await_ranks(unsigned count)
{
    for (char byte; count > 0; count--)
        if (TEMP_FAILURE_RETRY(read(fifo, &byte, 1)) != 1)
            fail("cannot read the FIFO (%s)", strerror(errno));
}

void preload_release_ranks(void)
{
    flock(fifo, LOCK_UN);
}

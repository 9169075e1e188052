/* This is preloaded into the user's program. It needs no MPI's header, so it suits them all. */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "bench/preload/protocol.h"

#define EXPORTED __attribute__((visibility("default")))

static void *find_next(const char *name, const void *caller)
{
    void *next = dlsym(RTLD_NEXT, name);
    Dl_info object;
    /* An interpreter opens its MPI privately, and then only the caller's own scope has it. */
    if (!next && dladdr(caller, &object))
        next = dlsym(dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
    if (!next)
        errx(EXIT_FAILURE, "get-latency cannot find the program's %s", name);
    return next;
}

static int report_launch(int status)
{
    /* A profiler's MPI_Init calls PMPI_Init, so a rank can come here twice. */
    static bool reported;
    const char *path = getenv(LAUNCH_FIFO_VARIABLE);
    if (reported || status != 0 || !path)
        return status;
    reported = true;

    int fifo = open(path, O_WRONLY | O_CLOEXEC);
    if (fifo < 0 || write(fifo, "", 1) != 1)
        err(EXIT_FAILURE, "%s", path);
    while (flock(fifo, LOCK_SH) != 0 && errno == EINTR)
        continue;
    close(fifo);
    return status;
}

#define WRAP(name, parameters, arguments)                                                          \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        __typeof__(name) *next = find_next(#name, __builtin_return_address(0));                    \
        return report_launch(next arguments);                                                      \
    }

/* The Fortran bindings call the names with a P. */
WRAP(MPI_Init, (int *argc, char ***argv), (argc, argv))
WRAP(PMPI_Init, (int *argc, char ***argv), (argc, argv))
WRAP(MPI_Init_thread, (int *argc, char ***argv, int wanted, int *given),
     (argc, argv, wanted, given))
WRAP(PMPI_Init_thread, (int *argc, char ***argv, int wanted, int *given),
     (argc, argv, wanted, given))

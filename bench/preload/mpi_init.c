/* This is preloaded into the user's program, together with the probe's wrappers for MPI. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "bench/preload/protocol.h"
#include "probe/wrappers.h"

void init_has_ended(enum init_call call)
{
    (void)call;
    const char *path = getenv(LAUNCH_FIFO_VARIABLE);
    if (!path)
        return;
    int fifo = open(path, O_WRONLY | O_CLOEXEC);
    if (fifo < 0 || write(fifo, "", 1) != 1)
        err(EXIT_FAILURE, "%s", path);
    while (flock(fifo, LOCK_SH) != 0 && errno == EINTR)
        continue;
    close(fifo);
}

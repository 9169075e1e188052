#include "tests/mpi/report.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/host/segment.h"

void report(const char *role, int rank, int size)
{
    char host[HOST_NAME_MAX + 1];
    if (gethostname(host, sizeof host) != 0)
        err(1, "gethostname");

    printf("%s %d/%d host=%s uid=%u segment=%s\n", role, rank, size, host, getuid(),
           maps_a_segment() ? "yes" : "no");
    fflush(stdout);
}

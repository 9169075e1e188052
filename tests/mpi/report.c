#include "tests/mpi/report.h"

#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool maps_a_segment(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        err(1, "/proc/self/maps");

    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, maps))
        found = strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return found;
}

void report(const char *role, int rank, int size)
{
    char host[HOST_NAME_MAX + 1];
    if (gethostname(host, sizeof host) != 0)
        err(1, "gethostname");

    printf("%s %d/%d host=%s uid=%u segment=%s\n", role, rank, size, host, getuid(),
           maps_a_segment() ? "yes" : "no");
    fflush(stdout);
}

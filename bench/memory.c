#include "bench/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/board.h"

static void add_field(const char *line, const char *field, double *mib)
{
    if (strncmp(line, field, strlen(field)) == 0)
        *mib += strtod(line + strlen(field), NULL) / 1024;
}

struct memory memory_of(pid_t pid)
{
    char path[32], line[8192], permissions[5];
    snprintf(path, sizeof(path), "/proc/%d/smaps", pid);
    FILE *smaps = fopen(path, "r");
    if (!smaps)
        fail("cannot read %s (%s)", path, strerror(errno));

    struct memory memory = {0};
    bool shared = false;
    while (fgets(line, sizeof(line), smaps)) {
        if (sscanf(line, "%*x-%*x %4s", permissions) == 1) {
            bool segment = strstr(line, "memfd:shmstore");
            shared = segment || (permissions[3] == 's' && !strstr(line, BOARD_NAME));
            memory.maps_shmstore |= segment;
        }
        add_field(line, "Pss:", &memory.pss);
        if (shared) {
            add_field(line, "Size:", &memory.mapped);
            add_field(line, "Rss:", &memory.resident);
        }
    }
    fclose(smaps);
    return memory;
}

/* Shows from the outside that a process reads from shmstore. */
#ifndef TESTS_HOST_SEGMENT_H
#define TESTS_HOST_SEGMENT_H

#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static inline bool maps_file(const char *part_of_name)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        err(1, "/proc/self/maps");

    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, maps))
        found = strstr(line, part_of_name) != NULL;
    fclose(maps);
    return found;
}

static inline bool maps_a_segment(void)
{
    return maps_file("memfd:shmstore");
}

#endif

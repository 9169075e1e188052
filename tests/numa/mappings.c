#include "tests/numa/mappings.h"

#include <err.h>
#include <limits.h>
#include <numaif.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct mapping {
    char *start;
    char *end;
    unsigned long inode;
};

static FILE *open_maps(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        err(1, "/proc/self/maps");
    return maps;
}

static bool next_segment(FILE *maps, struct mapping *segment)
{
    char line[PATH_MAX];
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:shmstore"))
            return sscanf(line, "%p-%p %*s %*s %*s %lu", (void **)&segment->start,
                          (void **)&segment->end, &segment->inode) == 3;
    return false;
}

/* Reading a page that the server has not allocated would allocate it here, and skew the count. */
static bool exists(char *page)
{
    unsigned char state;
    if (mincore(page, 1, &state) != 0)
        err(1, "mincore");
    return state & 1;
}

/* The kernel names a page's node only to a process that has touched it. */
static int node_of(char *page)
{
    int node;
    (void)*(volatile char *)page;
    if (move_pages(0, 1, (void **)&page, NULL, &node, 0) != 0)
        err(1, "move_pages");
    if (node < 0 || node >= MAX_NODES)
        errx(1, "move_pages gave %d for a page's node", node);
    return node;
}

void count_segment_pages(unsigned pages[MAX_NODES])
{
    FILE *maps = open_maps();
    for (struct mapping segment; next_segment(maps, &segment);)
        for (char *page = segment.start; page < segment.end; page += getpagesize())
            if (exists(page))
                pages[node_of(page)]++;
    fclose(maps);
}

static size_t written_size(const struct mapping *segment)
{
    char *page = segment->start;
    while (page < segment->end && exists(page))
        page += getpagesize();
    return page - segment->start;
}

unsigned long segment_holding(const void *bytes, size_t size)
{
    unsigned long inode = 0;
    FILE *maps = open_maps();
    for (struct mapping segment; !inode && next_segment(maps, &segment);)
        if (memmem(segment.start, written_size(&segment), bytes, size))
            inode = segment.inode;
    fclose(maps);
    return inode;
}

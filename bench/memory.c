#include "bench/memory.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/run.h"

static const char segment_name[] = "memfd:shmstore";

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
    bool shared = false, segment = false;
    while (fgets(line, sizeof(line), smaps)) {
        if (sscanf(line, "%*x-%*x %4s", permissions) == 1) {
            segment = strstr(line, segment_name);
            shared = segment || (permissions[3] == 's' && !strstr(line, RUN_STATE_NAME));
            memory.attached |= segment;
        }
        add_field(line, "Pss:", &memory.pss);
        add_field(line, "Anonymous:", &memory.anonymous);
        if (segment)
            add_field(line, "Pss:", &memory.segment_pss);
        if (shared) {
            add_field(line, "Size:", &memory.mapped);
            add_field(line, "Rss:", &memory.resident);
        }
    }
    fclose(smaps);
    return memory;
}

struct memory memory_of_group(pid_t leader)
{
    struct memory group = {0};
    glob_t processes = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        pid_t pid = atoi(processes.gl_pathv[i] + strlen("/proc/"));
        if (pid == leader || getpgid(pid) != leader)
            continue;
        struct memory memory = memory_of(pid);
        group.pss += memory.pss;
        group.segment_pss += memory.segment_pss;
        group.attached += memory.attached;
    }
    globfree(&processes);
    return group;
}

/* Returns the MiB that shmstore's open segments hold, whether or not anyone has mapped them. */
static double allocated_segments(pid_t server)
{
    char pattern[32];
    snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", server);
    glob_t links = {0};
    glob(pattern, GLOB_NOSORT, NULL, &links);
    ino_t seen[links.gl_pathc + 1];
    size_t count = 0;
    double mib = 0;
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char target[64] = "";
        struct stat file;
        if (readlink(links.gl_pathv[i], target, sizeof(target) - 1) < 0 ||
            !strstr(target, segment_name) || stat(links.gl_pathv[i], &file) != 0 ||
            memmem(seen, count * sizeof(*seen), &file.st_ino, sizeof(*seen)))
            continue;
        seen[count++] = file.st_ino;
        mib += (double)file.st_blocks * DEV_BSIZE / (1 << 20);
    }
    globfree(&links);
    return mib;
}

void memory_record_node(pid_t server, struct memory ranks, double *figures)
{
    struct memory memory = memory_of(server);
    double segments = allocated_segments(server);
    figures[MEMORY_SERVER_PSS] = memory.pss;
    figures[MEMORY_SERVER_PRIVATE] = memory.anonymous;
    figures[MEMORY_SEGMENT] = MAX(segments, memory.resident);
    figures[MEMORY_SERVER_MAPPED] = memory.mapped;
    figures[MEMORY_SERVER_RESIDENT] = memory.resident;
    figures[MEMORY_NODE_PSS] = memory.pss + ranks.pss;
    /* PSS misses the pages of a segment that no process has touched yet. */
    figures[MEMORY_NODE] =
        figures[MEMORY_NODE_PSS] - memory.segment_pss - ranks.segment_pss + segments;
}

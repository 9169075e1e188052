#include "dstore/cgroup.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

static const struct hierarchy {
    const char *controllers; /* as /proc/self/cgroup lists them */
    const char *mount, *limit, *usage;
} hierarchies[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current"},
    {"::", "/sys/fs/cgroup", "memory.high", "memory.current"},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes"},
};

/* Fails for "max", which stands for no limit. */
static bool read_bytes(const char *mount, const char *cgroup, const char *name, uint64_t *bytes)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof(path), "%s%s/%s", mount, cgroup, name);
    FILE *file = length < PATH_MAX ? fopen(path, "re") : NULL;
    if (file == NULL)
        return false;
    bool known = fscanf(file, "%" SCNu64, bytes) == 1;
    fclose(file);
    return known;
}

static uint64_t room_in(const struct hierarchy *hierarchy, const char *own_cgroup)
{
    char cgroup[PATH_MAX];
    snprintf(cgroup, sizeof(cgroup), "%s", own_cgroup);
    for (uint64_t room = UINT64_MAX, limit, usage;;) {
        if (read_bytes(hierarchy->mount, cgroup, hierarchy->limit, &limit) &&
            read_bytes(hierarchy->mount, cgroup, hierarchy->usage, &usage))
            room = MIN(room, limit - MIN(usage, limit));
        char *last_name = strrchr(cgroup, '/');
        if (last_name == NULL)
            return room;
        *last_name = '\0';
    }
}

uint64_t ds_cgroup_room(void)
{
    uint64_t room = UINT64_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file == NULL)
        return room;
    for (char line[PATH_MAX]; fgets(line, sizeof(line), file) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        const char *fields = strchrnul(line, ':');
        for (size_t i = 0; i < sizeof(hierarchies) / sizeof(*hierarchies); i++) {
            size_t length = strlen(hierarchies[i].controllers);
            if (strncmp(fields, hierarchies[i].controllers, length) != 0)
                continue;
            uint64_t here = room_in(&hierarchies[i], fields + length);
            room = MIN(room, here);
        }
    }
    fclose(file);
    return room;
}

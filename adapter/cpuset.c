/* hwloc tells this only for a topology, and opens its plugins to make one. On libpmix's thread that
 * would wait for ever if the program had called MPI_Init from a constructor, inside dlopen. */
#include "adapter/cpuset.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "adapter/kernel_file.h"

enum {
    NAME_SIZE = 127, /* hwloc cuts a longer name short */
};

static const struct hierarchy {
    const char *mount, *sign, *suffix;
} hierarchies[] = {
    {"/sys/fs/cgroup", "/sys/fs/cgroup/cpuset.cpus.effective", ".effective"},
    {"/sys/fs/cgroup/cpuset", "/sys/fs/cgroup/cpuset/cpuset.cpus", ""},
};

static const struct hierarchy *find_hierarchy(void)
{
    for (size_t i = 0; i < sizeof(hierarchies) / sizeof(*hierarchies); i++)
        if (access(hierarchies[i].sign, R_OK) == 0)
            return &hierarchies[i];
    return NULL;
}

bool read_cpuset(const char *resource, hwloc_bitmap_t allowed)
{
    const struct hierarchy *hierarchy = find_hierarchy();
    char name[NAME_SIZE], path[2 * NAME_SIZE], list[KERNEL_LIST_SIZE];
    if (hierarchy == NULL || !read_kernel_line("/proc/self/cpuset", name, sizeof(name)))
        return false;
    snprintf(path, sizeof(path), "%s%s/cpuset.%s%s", hierarchy->mount, name, resource,
             hierarchy->suffix);
    if (read_kernel_line(path, list, sizeof(list)))
        return hwloc_bitmap_list_sscanf(allowed, list) == 0;
    /* A container may have only its own cgroup mounted. hwloc then allows everything. */
    bool is_missing = errno == ENOENT;
    hwloc_bitmap_fill(allowed);
    return is_missing;
}

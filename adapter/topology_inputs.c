#include "adapter/topology_inputs.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "adapter/kernel_file.h"

/* What hwloc reads on Linux. A container can hide any part of it, or mount something over it. */
static const char *const sources[] = {
    "/proc/cpuinfo", "/proc/meminfo", "/run/hwloc",   "/run/udev/data",
    "/sys/bus",      "/sys/class",    "/sys/devices", "/sys/kernel/mm",
};

/* These change when hardware comes or goes, and with the network namespace that mounted /sys. */
static const char *const online_lists[] = {"/sys/devices/system/cpu/online",
                                           "/sys/devices/system/node/online"};
static const char *const device_folders[] = {
    "/sys/bus/cxl/devices", "/sys/bus/dax/devices",  "/sys/bus/pci/devices", "/sys/class/block",
    "/sys/class/bxi",       "/sys/class/infiniband", "/sys/class/net",
};

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static void add_bytes(uint64_t *digest, const void *bytes, size_t size)
{
    *digest = XXH64(bytes, size, *digest);
}

static void add_text(uint64_t *digest, const char *text)
{
    add_bytes(digest, text, strlen(text) + 1);
}

/* For a call that has failed. A missing file is an input like any other. */
static bool add_absence(uint64_t *digest, const char *path)
{
    add_text(digest, path);
    return errno == ENOENT;
}

static bool add_identity(uint64_t *digest, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    add_bytes(digest, (uint64_t[]){file.st_dev, file.st_ino}, 2 * sizeof(uint64_t));
    return true;
}

static bool add_contents(uint64_t *digest, const char *path)
{
    char list[KERNEL_LIST_SIZE];
    if (!read_kernel_line(path, list, sizeof(list)))
        return add_absence(digest, path);
    add_text(digest, list);
    return true;
}

/* The inode's number tells a device from an earlier one of the same name. */
static bool add_listing(uint64_t *digest, const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL)
        return add_absence(digest, path);
    errno = 0;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        add_text(digest, entry->d_name);
        add_bytes(digest, &entry->d_ino, sizeof(entry->d_ino));
    }
    bool complete = errno == 0;
    closedir(folder);
    return complete;
}

static bool add_access(uint64_t *digest, const char *path)
{
    return access(path, R_OK) == 0 || add_absence(digest, path);
}

static bool add_each(uint64_t *digest, bool (*add)(uint64_t *, const char *),
                     const char *const paths[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add(digest, paths[i]))
            return false;
    return true;
}

static bool is_in_sources(const char *path)
{
    for (size_t i = 0; i < COUNT(sources); i++)
        if (strncmp(path, sources[i], strlen(sources[i])) == 0)
            return true;
    return false;
}

static bool add_mounts(uint64_t *digest)
{
    FILE *mounts = fopen("/proc/self/mounts", "re");
    if (mounts == NULL)
        return false;
    struct mntent mount;
    char line[2 * PATH_MAX];
    bool complete = true;
    while (complete && getmntent_r(mounts, &mount, line, sizeof(line)) != NULL)
        complete = !is_in_sources(mount.mnt_dir) || add_identity(digest, mount.mnt_dir);
    complete = complete && feof(mounts);
    fclose(mounts);
    return complete;
}

static bool add_system(uint64_t *digest)
{
    struct utsname system = {0};
    uname(&system);
    add_text(digest, system.nodename);
    add_text(digest, system.machine);
    /* The root folder stands for hwloc's plugins and the names of PCI devices. */
    return add_identity(digest, "/") && add_mounts(digest) &&
           add_each(digest, add_access, sources, COUNT(sources)) &&
           add_each(digest, add_contents, online_lists, COUNT(online_lists)) &&
           add_each(digest, add_listing, device_folders, COUNT(device_folders));
}

/* Equal values would not do: some name files, and some also act on the loading of XML. */
static const char *hwloc_variable(void)
{
    for (char **variable = environ; variable != NULL && *variable != NULL; variable++)
        if (strncmp(*variable, "HWLOC_", strlen("HWLOC_")) == 0)
            return *variable;
    return NULL;
}

bool read_topology_inputs(const char *hwloc, struct topology_inputs *inputs, struct ds_error *error)
{
    const char *variable = hwloc_variable();
    if (variable != NULL)
        return ds_fail(error, DS_CAUSE_SYSTEM, "%.*s is set", (int)strcspn(variable, "="),
                       variable);
    if (hwloc == NULL)
        return ds_fail(error, DS_CAUSE_SYSTEM, "libpmix does not use the plugin's hwloc");
    uint64_t digest = 0;
    if (!add_identity(&digest, hwloc) || !add_system(&digest))
        return ds_fail(error, DS_CAUSE_SYSTEM, "reading what hwloc depends on: %m");
    snprintf(inputs->digest, sizeof(inputs->digest), "%016" PRIx64, digest);
    return true;
}

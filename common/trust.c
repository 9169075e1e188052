#include "common/trust.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40 /* as in the kernel */
};

struct walk {
    char done[PATH_MAX]; /* what has been judged, without links; empty for the root folder */
    char rest[PATH_MAX];
    int links;
};

bool can_be_root(void)
{
    uid_t real, effective, saved;
    return getresuid(&real, &effective, &saved) != 0 || real == 0 || effective == 0 || saved == 0;
}

uid_t owner_of_libpmix(const char *file)
{
    /* A relative name may mean another file by now, in a working folder that a user has chosen. */
    struct stat status;
    return file != NULL && *file == '/' && stat(file, &status) == 0 ? status.st_uid : 0;
}

static bool is_mapped(uid_t uid)
{
    FILE *map = fopen("/proc/self/uid_map", "re");
    if (map == NULL)
        return true;
    bool found = false;
    for (unsigned first, count; !found && fscanf(map, "%u %*u %u", &first, &count) == 2;)
        found = uid >= first && uid - first < count;
    fclose(map);
    return found;
}

/* A user namespace shows all users that it does not map as one, usually nobody. If the root folder
 * is theirs, the machine's root is among them, and ours is an ordinary user in disguise. */
static bool is_trusted_user(uid_t uid, uid_t pmix_owner)
{
    struct stat top;
    if (uid == 0)
        return true;
    if (is_mapped(uid))
        return uid == pmix_owner;
    return stat("/", &top) == 0 && top.st_uid == uid;
}

bool trusts_owner(const char *path, uid_t owner, uid_t pmix_owner, struct distrust *distrust)
{
    if (is_trusted_user(owner, pmix_owner))
        return true;
    snprintf(distrust->cause, sizeof(distrust->cause), "%.400s belongs to user %u", path,
             (unsigned)owner);
    return false;
}

/* Root's group is no exception. Its members need not be root, and under an access list the group's
 * bits stand for every user that the list names. */
static bool is_shared(const struct stat *status)
{
    return !S_ISLNK(status->st_mode) && (status->st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

static bool trusts_entry(const char *path, const struct stat *entry, const struct stat *folder,
                         uid_t pmix_owner, struct distrust *distrust)
{
    if (!trusts_owner(path, entry->st_uid, pmix_owner, distrust))
        return false;
    const char *fault;
    bool is_folder = S_ISDIR(entry->st_mode);
    if (is_shared(entry) && !(is_folder && (entry->st_mode & S_ISVTX)))
        fault = entry->st_mode & S_IWOTH ? "is writable for all" : "is writable for its group";
    else if (is_shared(folder) && !is_folder && entry->st_nlink > 1)
        fault = "is a hard link that another user may have made";
    else
        return true;
    snprintf(distrust->cause, sizeof(distrust->cause), "%.400s %s", path, fault);
    return false;
}

static const char *position(const struct walk *walk)
{
    return *walk->done != '\0' ? walk->done : "/";
}

static void step_up(struct walk *walk)
{
    char *slash = strrchr(walk->done, '/');
    if (slash != NULL)
        *slash = '\0';
}

/* This and the following steps return false with errno set if they fail. */
static bool put_before_rest(struct walk *walk, const char *path)
{
    size_t length = strlen(path), rest_size = strlen(walk->rest) + 1;
    errno = ENAMETOOLONG;
    if (length + 1 + rest_size > sizeof(walk->rest))
        return false;
    memmove(walk->rest + length + 1, walk->rest, rest_size);
    *stpcpy(walk->rest, path) = '/';
    return true;
}

static bool start_walk(struct walk *walk, const char *path)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && getcwd(folder, sizeof(folder)) == NULL)
        return false;
    return put_before_rest(walk, path) && put_before_rest(walk, folder);
}

static bool step_to_next_name(struct walk *walk)
{
    const char *name = walk->rest + strspn(walk->rest, "/");
    size_t length = strcspn(name, "/"), used = strlen(walk->done);
    errno = ENAMETOOLONG;
    if (used + 1 + length >= sizeof(walk->done))
        return false;
    if (length == 2 && strncmp(name, "..", length) == 0)
        step_up(walk);
    else if (strncmp(name, ".", length) != 0)
        snprintf(walk->done + used, sizeof(walk->done) - used, "/%.*s", (int)length, name);
    memmove(walk->rest, name + length, strlen(name + length) + 1);
    return true;
}

static bool step_into_link(struct walk *walk)
{
    char target[PATH_MAX] = "";
    walk->links++;
    errno = ELOOP;
    if (walk->links > MAX_LINKS || readlink(walk->done, target, sizeof(target) - 1) < 0)
        return false;
    if (*target == '/')
        *walk->done = '\0';
    else
        step_up(walk);
    return put_before_rest(walk, target);
}

enum verdict judge_path(const char *path, uid_t pmix_owner, struct distrust *distrust)
{
    struct walk walk = {.links = 0};
    struct stat entry, folder = {0};
    bool reached = start_walk(&walk, path);
    while (reached && lstat(position(&walk), &entry) == 0) {
        if (!trusts_entry(position(&walk), &entry, &folder, pmix_owner, distrust))
            return PATH_UNTRUSTED;
        folder = entry;
        if (S_ISLNK(entry.st_mode))
            reached = step_into_link(&walk);
        else if (walk.rest[strspn(walk.rest, "/")] != '\0')
            reached = step_to_next_name(&walk);
        else
            return PATH_TRUSTED;
    }
    snprintf(distrust->cause, sizeof(distrust->cause), "%.400s: %m", position(&walk));
    return PATH_UNREACHABLE;
}

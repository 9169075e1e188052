#include "joblog/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/trust.h"

#define NOT_PLAIN "it is not a plain file with a single name"
#define CURE_UNTRUSTED_LOG                                                                         \
    "; a root server needs a log that belongs to " TRUSTED_USERS                                   \
    ", in a folder where no other user can replace it, or syslog"

enum {
    APPEND_FLAGS = O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
    LOG_MODE = 0644,
};

static int fail(struct log_failure *failure, const char *cause, const char *cure)
{
    failure->error = 0;
    snprintf(failure->cause, sizeof(failure->cause), "%s%s", cause, cure);
    return -1;
}

int fail_with_errno(struct log_failure *failure)
{
    int error = errno;
    fail(failure, strerror(error), "");
    failure->error = error;
    return -1;
}

/* Whoever can write to a folder on the way could otherwise send root's lines into any file. */
static int open_without_symlinks(char *path, int flags, mode_t mode)
{
    int folder = open("/", O_PATH | O_CLOEXEC);
    char *name = strsep(&path, "/");
    for (; folder >= 0 && path != NULL; name = strsep(&path, "/")) {
        int parent = folder;
        folder = openat(parent, *name != '\0' ? name : ".",
                        O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close(parent);
    }
    int fd = folder >= 0 ? openat(folder, name, flags | O_NOFOLLOW, mode) : -1;
    if (folder >= 0)
        close(folder);
    return fd;
}

/* The file's own mode is left to its owner, who may share it with the users' own servers. */
static int open_as_root(const char *path, uid_t pmix_owner, int flags, struct log_failure *failure)
{
    struct distrust distrust;
    struct stat file;
    enum verdict folder = judge_path(dirname(strdupa(path)), pmix_owner, &distrust);
    if (folder == PATH_UNREACHABLE)
        return fail(failure, distrust.cause, "");
    if (folder == PATH_UNTRUSTED ||
        (lstat(path, &file) == 0 && !trusts_owner(path, file.st_uid, pmix_owner, &distrust)))
        return fail(failure, distrust.cause, CURE_UNTRUSTED_LOG);
    /* A log that is made while the host acts as the job's user would be that user's for good. */
    if (!trusts_owner(path, geteuid(), pmix_owner, &distrust))
        flags &= ~O_CREAT;
    int fd = open_without_symlinks(strdupa(path), flags, LOG_MODE);
    if (fd >= 0)
        return fd;
    if (errno == ELOOP || errno == ENOTDIR)
        return fail(failure, "a root server follows no symbolic link", "");
    return fail_with_errno(failure);
}

static int open_as_user(const char *path, int flags, struct log_failure *failure)
{
    int fd = open(path, flags, LOG_MODE);
    return fd >= 0 ? fd : fail_with_errno(failure);
}

int open_log_file(const char *path, uid_t pmix_owner, bool may_create, struct log_failure *failure)
{
    bool is_root = can_be_root();
    int flags = APPEND_FLAGS | (may_create ? O_CREAT : 0);
    int fd = is_root ? open_as_root(path, pmix_owner, flags, failure)
                     : open_as_user(path, flags, failure);
    if (fd < 0)
        return -1;
    struct distrust distrust;
    struct stat file;
    if (fstat(fd, &file) != 0)
        fail_with_errno(failure);
    else if (is_root && !trusts_owner(path, file.st_uid, pmix_owner, &distrust))
        fail(failure, distrust.cause, CURE_UNTRUSTED_LOG); /* just made, in a sticky folder */
    else if (!S_ISREG(file.st_mode) || (is_root && file.st_nlink > 1))
        fail(failure, NOT_PLAIN, "");
    else
        return fd;
    close(fd);
    return -1;
}

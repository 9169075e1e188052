#include "tools/replace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/text.h"

/* These hold access lists and security labels. Those that the caller may not set are left out. */
static void keep_extended_attributes(const char *path, int fd)
{
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t length = listxattr(path, names, sizeof(names));
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t size = getxattr(path, names + at, value, sizeof(value));
        if (size >= 0)
            fsetxattr(fd, names + at, value, size, 0);
    }
}

static bool keep_attributes(const char *path, int fd)
{
    struct stat former;
    if (lstat(path, &former) != 0 || !S_ISREG(former.st_mode))
        return true;
    keep_extended_attributes(path, fd);
    return fchown(fd, former.st_uid, former.st_gid) == 0 &&
           fchmod(fd, former.st_mode & ALLPERMS) == 0;
}

/* Puts `temporary` in place if it is `complete`, and otherwise removes it. */
static bool finish(char *temporary, const char *path, bool complete)
{
    bool replaced = complete && rename(temporary, path) == 0;
    int error = errno;
    if (!replaced)
        unlink(temporary);
    free(temporary);
    errno = error;
    return replaced;
}

bool replace_file(const char *path, const void *contents, size_t size, const char *scratch)
{
    char *temporary = text_format("%s/.shmstore.%d", scratch, getpid());
    FILE *out = fopen(temporary, "wxe");
    if (!out) {
        free(temporary);
        return false;
    }
    bool complete = keep_attributes(path, fileno(out)) && fwrite(contents, 1, size, out) == size &&
                    fflush(out) == 0 && fsync(fileno(out)) == 0;
    complete &= fclose(out) == 0;
    return finish(temporary, path, complete);
}

bool replace_link(const char *path, const char *target)
{
    char *temporary = text_format("%s.%d", path, getpid());
    return finish(temporary, path, symlink(target, temporary) == 0);
}

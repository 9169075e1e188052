#include "server_glue/log_writer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pmix.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "adapter/message.h"
#include "common/trust.h"
#include "dstore/descriptor.h"
#include "dstore/thread.h"

#define NOT_PLAIN "it is not a plain file with a single name"
#define CURE_UNTRUSTED_LOG                                                                         \
    "; a root server needs a log that belongs to " TRUSTED_USERS                                   \
    ", in a folder where no other user can replace it, or syslog"

enum {
    APPEND_FLAGS = O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
    LOG_MODE = 0644,
    MAX_WAITING_LINES = 1024,
    DRAIN_NS = 250 * 1000 * 1000,
    NS_PER_SECOND = 1000 * 1000 * 1000,
};

struct line {
    struct line *next;
    char *destination; /* behind the text */
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t drained = PTHREAD_COND_INITIALIZER;
static struct line *first, **last = &first; /* a thread is at work while there is a first */
static unsigned waiting;

static void report_loss(const char *destination, const char *cause)
{
    static atomic_bool reported;
    if (!atomic_exchange(&reported, true))
        say("cannot write to the job log %s: %s", destination, cause);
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
    ds_close(&folder);
    return fd;
}

static uid_t find_pmix_owner(void)
{
    Dl_info library; /* the string lies in it */
    return owner_of_libpmix(dladdr(PMIx_Get_version(), &library) != 0 ? library.dli_fname : NULL);
}

static void report_distrust(const char *path, const struct distrust *distrust)
{
    char text[sizeof(distrust->cause) + sizeof(CURE_UNTRUSTED_LOG)];
    snprintf(text, sizeof(text), "%s" CURE_UNTRUSTED_LOG, distrust->cause);
    report_loss(path, text);
}

/* The file's own mode is left to its owner, who may share it with the users' own servers. */
static bool trusts_log(const char *path, uid_t pmix_owner)
{
    struct distrust distrust;
    struct stat file;
    enum verdict folder = judge_path(dirname(strdupa(path)), pmix_owner, &distrust);
    if (folder == PATH_UNREACHABLE) {
        report_loss(path, distrust.cause);
        return false;
    }
    bool trusted =
        folder == PATH_TRUSTED &&
        (lstat(path, &file) != 0 || trusts_owner(path, file.st_uid, pmix_owner, &distrust));
    if (!trusted)
        report_distrust(path, &distrust);
    return trusted;
}

/* This and open_as_user report a failure, and then return -1. */
static int open_as_root(const char *path)
{
    struct distrust distrust;
    struct stat file;
    uid_t pmix_owner = find_pmix_owner();
    if (!trusts_log(path, pmix_owner))
        return -1;
    /* A log that is made while the host acts as the job's user would be that user's for good. */
    int create = trusts_owner(path, geteuid(), pmix_owner, &distrust) ? O_CREAT : 0;
    int fd = open_without_symlinks(strdupa(path), APPEND_FLAGS | create, LOG_MODE);
    if (fd < 0 || fstat(fd, &file) != 0)
        report_loss(path, errno == ELOOP || errno == ENOTDIR
                              ? "a root server follows no symbolic link"
                              : strerror(errno));
    else if (!trusts_owner(path, file.st_uid, pmix_owner, &distrust))
        report_distrust(path, &distrust); /* it has just been made, in a sticky folder */
    else if (file.st_nlink > 1)
        report_loss(path, NOT_PLAIN);
    else
        return fd;
    ds_close(&fd);
    return -1;
}

static int open_as_user(const char *path)
{
    int fd = open(path, APPEND_FLAGS | O_CREAT, LOG_MODE);
    if (fd < 0)
        report_loss(path, strerror(errno));
    return fd;
}

/* One write with O_APPEND keeps servers' lines apart. */
static void append_to_file(const char *path, const char *text)
{
    int fd = can_be_root() ? open_as_root(path) : open_as_user(path);
    if (fd < 0)
        return;
    struct stat file;
    errno = ENOSPC; /* which is what a short write means */
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        report_loss(path, NOT_PLAIN);
    else if (write(fd, text, strlen(text)) != (ssize_t)strlen(text))
        report_loss(path, strerror(errno));
    close(fd);
}

static void write_line(const struct line *line)
{
    if (strcasecmp(line->destination, "syslog") == 0)
        syslog(LOG_INFO, MESSAGE_PREFIX "%s", line->text);
    else
        append_to_file(line->destination, line->text);
}

/* A SIGXFSZ that a write raises ends with this thread, which has it blocked. */
static void *write_lines(void *unused)
{
    pthread_mutex_lock(&lock);
    for (struct line *line; (line = first) != NULL; free(line)) {
        pthread_mutex_unlock(&lock);
        write_line(line);
        pthread_mutex_lock(&lock);
        first = line->next;
        waiting--;
    }
    last = &first;
    pthread_cond_broadcast(&drained);
    pthread_mutex_unlock(&lock);
    return unused;
}

void append_to_log(const char *destination, const char *text)
{
    struct line *line = calloc(1, sizeof(*line) + strlen(text) + strlen(destination) + 2);
    pthread_mutex_lock(&lock);
    bool queued = line != NULL && waiting < MAX_WAITING_LINES &&
                  (first != NULL || ds_start_thread(write_lines, NULL));
    if (queued) {
        line->destination = stpcpy(line->text, text) + 1;
        stpcpy(line->destination, destination);
        *last = line;
        last = &line->next;
        waiting++;
    }
    pthread_mutex_unlock(&lock);
    if (!queued) {
        free(line);
        report_loss(destination, "it is too slow, or the server is short of memory");
    }
}

void drain_log(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + DRAIN_NS) / NS_PER_SECOND;
    deadline.tv_nsec = (deadline.tv_nsec + DRAIN_NS) % NS_PER_SECOND;
    pthread_mutex_lock(&lock);
    while (first != NULL && pthread_cond_timedwait(&drained, &lock, &deadline) == 0)
        continue;
    if (first != NULL)
        report_loss(first->destination, "it is too slow");
    pthread_mutex_unlock(&lock);
}

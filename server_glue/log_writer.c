#include "server_glue/log_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "adapter/message.h"
#include "dstore/descriptor.h"

enum {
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

/* A host such as slurmstepd changes its effective uid back and forth while this thread runs. */
static bool can_be_root(void)
{
    uid_t real, effective, saved;
    return getresuid(&real, &effective, &saved) != 0 || real == 0 || effective == 0 || saved == 0;
}

/* Returns the cause of a failure, or NULL. One write with O_APPEND keeps servers' lines apart. */
static const char *append_to_file(const char *path, const char *text)
{
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    bool is_root = can_be_root();
    int fd = is_root ? open_without_symlinks(strdupa(path), flags, 0644) : open(path, flags, 0644);
    if (fd < 0)
        return is_root && (errno == ELOOP || errno == ENOTDIR)
                   ? "a root server follows no symbolic link"
                   : strerror(errno);
    struct stat file;
    const char *cause = NULL;
    errno = ENOSPC; /* which is what a short write means */
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || (is_root && file.st_nlink > 1))
        cause = "it is not a plain file with a single name";
    else if (write(fd, text, strlen(text)) != (ssize_t)strlen(text))
        cause = strerror(errno);
    close(fd);
    return cause;
}

static void write_line(const struct line *line)
{
    const char *cause = NULL;
    if (strcasecmp(line->destination, "syslog") == 0)
        syslog(LOG_INFO, MESSAGE_PREFIX "%s", line->text);
    else
        cause = append_to_file(line->destination, line->text);
    if (cause != NULL)
        report_loss(line->destination, cause);
}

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

/* The thread takes none of the host's signals, and a SIGXFSZ of its own ends with it. */
static bool start_thread(void)
{
    pthread_t thread;
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    bool started = pthread_create(&thread, NULL, write_lines, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

void append_to_log(const char *destination, const char *text)
{
    struct line *line = calloc(1, sizeof(*line) + strlen(text) + strlen(destination) + 2);
    pthread_mutex_lock(&lock);
    bool queued = line != NULL && waiting < MAX_WAITING_LINES && (first != NULL || start_thread());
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

#include "joblog/writer.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "adapter/message.h"
#include "dstore/thread.h"
#include "joblog/file.h"
#include "joblog/syslog_socket.h"

#define CANNOT_WRITE "cannot write to the job log %s: %s"

enum {
    MAX_WAITING_LINES = 1024,
    DRAIN_NS = 250 * 1000 * 1000,
    NS_PER_SECOND = 1000 * 1000 * 1000,
};

struct line {
    struct line *next;
    struct job_log log; /* its destination lies behind the text */
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t drained = PTHREAD_COND_INITIALIZER;
static struct line *first, **last = &first; /* a thread is at work while there is a first */
static unsigned waiting;

/* Returns whether it is the first. */
static bool report_failure(const char *destination, bool is_sites, const char *cause)
{
    static atomic_bool reported;
    if (atomic_exchange(&reported, true))
        return false;
    (is_sites ? say_if_verbose : say)(CANNOT_WRITE, destination, cause);
    return true;
}

/* One write with O_APPEND keeps servers' lines apart. */
static bool append_to_file(const struct line *line, struct log_failure *failure)
{
    int fd = open_log_file(line->log.destination, line->log.pmix_owner, true, failure);
    if (fd < 0)
        return false;
    errno = ENOSPC; /* which is what a short write means */
    bool written = write(fd, line->text, strlen(line->text)) == (ssize_t)strlen(line->text);
    if (!written)
        fail_with_errno(failure);
    close(fd);
    return written;
}

static void write_line(const struct line *line)
{
    const struct job_log *log = &line->log;
    struct log_failure failure;
    if (strcasecmp(log->destination, "syslog") != 0) {
        if (append_to_file(line, &failure))
            return;
        /* A file that a user may not write to is the site's, however it was named. */
        bool is_for_root = failure.error == EACCES && geteuid() != 0;
        if (report_failure(log->destination, log->is_sites || is_for_root, failure.cause) &&
            !is_for_root)
            send_to_syslog(LOG_WARNING, CANNOT_WRITE, log->destination, failure.cause);
    }
    send_to_syslog(LOG_INFO, "%.*s", (int)strlen(line->text) - 1, line->text);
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

void append_to_log(const struct job_log *log, const char *text)
{
    struct line *line = calloc(1, sizeof(*line) + strlen(text) + strlen(log->destination) + 2);
    pthread_mutex_lock(&lock);
    bool queued = line != NULL && waiting < MAX_WAITING_LINES &&
                  (first != NULL || ds_start_thread(write_lines, NULL));
    if (queued) {
        char *destination = stpcpy(line->text, text) + 1;
        stpcpy(destination, log->destination);
        line->log = *log;
        line->log.destination = destination;
        *last = line;
        last = &line->next;
        waiting++;
    }
    pthread_mutex_unlock(&lock);
    if (!queued) {
        free(line);
        report_failure(log->destination, log->is_sites,
                       "it is too slow, or the server is short of memory");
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
        report_failure(first->log.destination, first->log.is_sites, "it is too slow");
    pthread_mutex_unlock(&lock);
}

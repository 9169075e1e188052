#include "tools/child.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"

struct recording {
    child_fn work;
    const void *argument;
    unsigned seconds;
    int file;
};

int child_run(child_fn work, const void *argument)
{
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child < 0)
        err(EXIT_FAILURE, "cannot start a process");
    if (child == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        int status = work(argument);
        fflush(NULL);
        _exit(status);
    }
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            err(EXIT_FAILURE, "cannot wait for a process");
    return status;
}

static int work_recorded(const void *argument)
{
    const struct recording *recording = argument;
    dup2(recording->file, STDOUT_FILENO);
    dup2(recording->file, STDERR_FILENO);
    signal(SIGALRM, SIG_DFL);
    alarm(recording->seconds);
    return recording->work(recording->argument);
}

int child_record(child_fn work, const void *argument, unsigned seconds, char **transcript)
{
    /* Not a pipe, which would fill up. Memfds may be forbidden, or else /tmp read-only. */
    int memory = memfd_create("transcript", MFD_CLOEXEC);
    FILE *file = memory >= 0 ? fdopen(memory, "r+") : tmpfile();
    if (!file || fcntl(fileno(file), F_SETFL, O_APPEND) != 0)
        err(EXIT_FAILURE, "cannot make a temporary file");
    int status =
        child_run(work_recorded, &(struct recording){work, argument, seconds, fileno(file)});

    size_t size = 0;
    *transcript = NULL;
    rewind(file);
    if (getdelim(transcript, &size, '\0', file) < 0) {
        free(*transcript);
        *transcript = text_format("%s", "");
    }
    fclose(file);
    return status;
}

char *child_ending(int status)
{
    if (WIFEXITED(status))
        return text_format("exited with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM || WTERMSIG(status) == SIGXCPU)
        return text_format("ran out of time");
    return text_format("died (%s)", strsignal(WTERMSIG(status)));
}

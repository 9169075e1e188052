#include "tools/compare/launcher.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 127,
    SECONDS_TO_END = 15,
    PAUSE_MILLISECONDS = 20,
};

struct launcher {
    pid_t pid;
    int output; /* -1 once it has ended */
    double start;
    struct transcript *transcript;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A signal that is ignored, as under nohup, stays so. */
static sigset_t signals_to_watch(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < sizeof(endings) / sizeof(*endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, endings[i]);
    }
    return signals;
}

/* In a session of its own, the launcher gets no signal from the terminal, and exactly one from us.
 * srun only prints a line on the first SIGINT, and mpirun skips its cleanup on a second signal. */
static _Noreturn void become_launcher(const struct launch_line *line, int output,
                                      const sigset_t *mask)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, mask, NULL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (freopen("/dev/null", "r", stdin))
        execvpe(line->words[0], line->words, line->environment);
    warn("%s", line->words[0]);
    _exit(EXIT_CANNOT_RUN);
}

static void start(struct launcher *launcher, const struct launch_line *line, const sigset_t *mask)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        err(EXIT_FAILURE, "cannot make a pipe");
    launcher->output = ends[0];
    launcher->start = now();
    launcher->pid = fork();
    if (launcher->pid < 0)
        err(EXIT_FAILURE, "cannot start a process");
    if (launcher->pid == 0)
        become_launcher(line, ends[1], mask);
    close(ends[1]);
}

static ssize_t read_output(struct launcher *launcher)
{
    char bytes[1 << 16];
    ssize_t count = TEMP_FAILURE_RETRY(read(launcher->output, bytes, sizeof(bytes)));
    if (count > 0) {
        transcript_add(launcher->transcript, bytes, count, now() - launcher->start);
    } else {
        close(launcher->output);
        launcher->output = -1;
    }
    return count;
}

/* The pipe need not end with the launcher: ssh can leave a process behind that holds it. */
static void read_remaining_output(struct launcher *launcher)
{
    int left = 0;
    ioctl(launcher->output, FIONREAD, &left);
    while (left > 0 && launcher->output >= 0)
        left -= (int)read_output(launcher);
    if (launcher->output >= 0)
        close(launcher->output);
    transcript_end(launcher->transcript, now() - launcher->start);
}

/* Reads the output meanwhile. */
static int await_signal(struct launcher *launcher, int signals)
{
    for (;;) {
        struct pollfd sources[] = {{launcher->output, POLLIN, 0}, {signals, POLLIN, 0}};
        struct signalfd_siginfo received;
        if (poll(sources, 2, -1) < 0 && errno != EINTR)
            err(EXIT_FAILURE, "cannot wait for the launcher");
        if (sources[0].revents)
            read_output(launcher);
        if (sources[1].revents && read(signals, &received, sizeof(received)) > 0)
            return (int)received.ssi_signo;
    }
}

/* The whole group, since the launcher may be the child of a script. */
static void end_launcher(struct launcher *launcher)
{
    /* There is no group until the child has called setsid. */
    if (kill(-launcher->pid, SIGTERM) != 0)
        kill(launcher->pid, SIGTERM);
    for (double deadline = now() + SECONDS_TO_END; now() < deadline;) {
        if (waitpid(launcher->pid, NULL, WNOHANG) != 0 && kill(-launcher->pid, 0) != 0)
            return;
        if (poll(&(struct pollfd){launcher->output, POLLIN, 0}, 1, PAUSE_MILLISECONDS) > 0)
            read_output(launcher);
    }
    kill(-launcher->pid, SIGKILL);
}

/* Returns the wait status, unless a signal comes first. That is then left pending. */
static int await_end(struct launcher *launcher, int signals)
{
    int status = 0, received;
    while ((received = await_signal(launcher, signals)) == SIGCHLD)
        if (waitpid(launcher->pid, &status, WNOHANG) == launcher->pid)
            return status;
    end_launcher(launcher);
    raise(received);
    return status;
}

int launcher_run(const struct launch_line *line, struct transcript *transcript)
{
    sigset_t watched = signals_to_watch(), former;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &former);
    int signals = signalfd(-1, &watched, SFD_CLOEXEC);
    if (signals < 0)
        err(EXIT_FAILURE, "cannot watch for signals");

    struct launcher launcher = {.transcript = transcript};
    start(&launcher, line, &former);
    int status = await_end(&launcher, signals);
    read_remaining_output(&launcher);
    close(signals);
    sigprocmask(SIG_UNBLOCK, &watched, NULL);
    return status;
}

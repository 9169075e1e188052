#include "bench/supervise.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/run.h"
#include "bench/timing.h"

static bool make_folder(char folder[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    snprintf(folder, PATH_MAX, "%s/get-latency.XXXXXX", parent);
    if (mkdtemp(folder))
        return true;
    run_set_error("cannot make a folder in %s (%s)", parent, strerror(errno));
    return false;
}

static int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
    (void)stat, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void show_progress(const char *label)
{
    if (!isatty(STDERR_FILENO))
        return;
    fputs("\r\033[K", stderr);
    if (label)
        fprintf(stderr, "%s: %.63s", label, run->phase);
}

/* The child's end, and the signals that would otherwise end us before we have cleaned up. */
static sigset_t awaited_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, fatal[i]);
    }
    return signals;
}

static void await_child(pid_t child, const sigset_t *signals, const char *label)
{
    const struct timespec tick = {.tv_nsec = 250000000};
    double deadline = seconds_now() + run->job.time_limit;
    int status;

    while (waitpid(child, &status, WNOHANG) != child) {
        if (seconds_now() > deadline) {
            run_set_error("timed out after %u s", run->job.time_limit);
            return;
        }
        show_progress(label);
        int caught = sigtimedwait(signals, NULL, &tick);
        if (caught > 0 && caught != SIGCHLD) {
            raise(caught); /* stays pending until the signals are unblocked */
            return;
        }
    }
    run_set_error_from_exit("the server", status);
}

static void end_process_group(pid_t group)
{
    kill(-group, SIGKILL);
    while (waitpid(-group, NULL, 0) > 0)
        continue;
}

static void become_child(const sigset_t *signal_mask)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a store's chatter must not get into the report */
}

void supervise(void (*work)(const char *folder, const void *argument), const void *argument,
               const char *label)
{
    char folder[PATH_MAX];
    run_set_phase("starting");
    if (!make_folder(folder))
        return;

    sigset_t signals = awaited_signals(), former_mask;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &former_mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* to wait for the ranks of a server that died */

    pid_t child = fork();
    if (child == 0) {
        become_child(&former_mask);
        work(folder, argument);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0) {
        run_set_error("cannot fork (%s)", strerror(errno));
    } else {
        setpgid(child, child);
        await_child(child, &signals, label);
        end_process_group(child);
    }
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    show_progress(NULL);
    sigprocmask(SIG_SETMASK, &former_mask, NULL);
}

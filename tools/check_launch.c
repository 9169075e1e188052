/* Starts check's job, and records what it says. */
#include <err.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/check_job.h"
#include "tools/checkup.h"
#include "tools/child.h"
#include "tools/text.h"

enum {
    JOB_SECONDS = 60
};

static int run_self(const void *arguments)
{
    execv("/proc/self/exe", (char *const *)arguments);
    printf(SAYS_FAILED "this program cannot be started again: %s\n", strerror(errno));
    return EXIT_FAILURE;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int run_own_server(char **transcript)
{
    /* An interrupt ends the job at once, and us after we have cleaned up. */
    sigset_t interrupts, former;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGHUP);
    sigprocmask(SIG_BLOCK, &interrupts, &former);

    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *folder = text_format("%s/shmstore-check.XXXXXX", parent);
    if (!mkdtemp(folder))
        err(EXIT_FAILURE, "cannot make a folder in %s", parent);
    int status = child_record(run_self, (char *[]){"shmstore", "check-server", folder, NULL},
                              JOB_SECONDS, transcript);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    sigprocmask(SIG_SETMASK, &former, NULL);
    return status;
}

static uint64_t digest(const struct findings *findings, uint64_t seed)
{
    for (size_t i = 0; i < findings->count; i++)
        seed = XXH64(findings->items[i].cause, strlen(findings->items[i].cause), seed);
    return seed;
}

static int run_as_rank(const struct checkup *checkup, char **transcript)
{
    char state[32];
    snprintf(state, sizeof(state), "%llx",
             (unsigned long long)digest(&checkup->problems, digest(&checkup->notes, 0)));
    return child_record(run_self, (char *[]){"shmstore", "check-rank", state, NULL}, JOB_SECONDS,
                        transcript);
}

void check_with_job(struct checkup *checkup)
{
    char *transcript;
    int status;
    if (checkup->launcher != LAUNCHER_NONE) {
        status = run_as_rank(checkup, &transcript);
    } else if (checkup->plugin_loads) {
        const char *obstacle = select_plugin(&checkup->location);
        if (obstacle) {
            findings_add(&checkup->problems, "plugin-not-on-path", text_format("%s.", obstacle),
                         "Install shmstore under another prefix.");
            return;
        }
        status = run_own_server(&transcript);
    } else {
        return;
    }
    judge_job(checkup, transcript, status);
}

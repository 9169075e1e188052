#include "tools/check/launch.h"

#include <err.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "adapter/message.h"
#include "adapter/selection.h"
#include "common/text.h"
#include "tools/check/diagnosis.h"
#include "tools/check/job.h"
#include "tools/child.h"
#include "tools/launcher_environment.h"
#include "tools/settings.h"

enum {
    JOB_SECONDS = 60
};

static int run_self(const void *arguments)
{
    execv("/proc/self/exe", (char *const *)arguments);
    printf(JOB_LINE_FAILED "this program cannot be started again: %s\n", strerror(errno));
    return EXIT_FAILURE;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int run_own_server(char **transcript)
{
    setenv(VARIABLE_PREFIX SHMSTORE_PREFIX "quiet", "0", true);
    /* Its records would make the log look alive, and the share of served jobs higher. */
    setenv(VARIABLE_PREFIX LOG_PARAMETER, "off", true);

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

static void note_registration(struct check_result *result)
{
    if (registration_obstacle())
        findings_add(&result->notes, "registered-through-hash",
                     text_format("The server registered this job through hash, because of %s.",
                                 registration_obstacle()),
                     "The ranks are served, but a large job's registration takes over twice as "
                     "long. Look at how the launcher names its nodes and places its ranks.");
}

static int run_as_rank(const struct check_result *result, char **transcript)
{
    char state[32];
    snprintf(state, sizeof(state), "%llx",
             (unsigned long long)digest(&result->problems, digest(&result->notes, 0)));
    return child_record(run_self, (char *[]){"shmstore", "check-rank", state, NULL}, JOB_SECONDS,
                        transcript);
}

static int run_server_on(const void *libpmix)
{
    become_owner_of(libpmix);
    const char *former = getenv("LD_LIBRARY_PATH") ?: "";
    char *folders = text_format("%s%s%s", dirname(strdupa(libpmix)), *former ? ":" : "", former);
    setenv("LD_LIBRARY_PATH", folders, true);
    free(folders);
    /* Named like this, the loader says why it declines. */
    setenv(SELECTION_VARIABLE, "shmstore,hash", true);
    char *transcript;
    run_own_server(&transcript);
    fputs(transcript, stdout);
    free(transcript);
    return EXIT_SUCCESS;
}

/* Any other failure may be that of this program, which was not built for that libpmix. */
const char *try_build(const struct installation *pmix)
{
    char *transcript;
    child_record(run_server_on, pmix->libpmix, JOB_SECONDS, &transcript);
    const char *complaint = strstr(transcript, MESSAGE_NO_BUILD);
    complaint = complaint ? text_format("%.*s", (int)strcspn(complaint, ";\n"), complaint) : NULL;
    free(transcript);
    return complaint;
}

void check_with_job(struct check_result *result)
{
    char *transcript;
    int status;
    if (result->launcher != LAUNCHER_NONE) {
        note_registration(result);
        status = run_as_rank(result, &transcript);
    } else if (result->plugin_loads) {
        const struct location *location = &result->location;
        const char *obstacle = location->on_search_path ? NULL : path_obstacle(location);
        if (obstacle) {
            findings_add(&result->problems, "plugin-not-on-path", text_format("%s.", obstacle),
                         "Install shmstore under another prefix.");
            return;
        }
        if (!location->on_search_path)
            extend_search_path(location->beside);
        if (!settings_select_shmstore())
            select_shmstore();
        status = run_own_server(&transcript);
    } else {
        return;
    }
    diagnose_job(result, transcript, status);
}

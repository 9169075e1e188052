/* Starts check's job, and draws conclusions from what it said. */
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

#define PLUGIN_SAYS "shmstore: "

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

static const char *after(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

static bool read_counts(struct checkup *checkup, const char *message)
{
    const char *counts = strrchr(message, ':');
    return counts && sscanf(counts, ": %lu gets were direct, %lu", &checkup->direct_gets,
                            &checkup->other_gets) == 2;
}

static bool is_explained(const struct checkup *checkup, const char *message)
{
    for (size_t i = 0; i < checkup->problems.count; i++)
        if (strcmp(checkup->problems.items[i].cause, message) == 0)
            return true; /* both the server and the rank have said it */
    if (after(message, "PMIX_MCA_"))
        return findings_have(&checkup->problems, "bad-value");
    return checkup->launcher != LAUNCHER_NONE && !checkup->server_offers &&
           !strstr(message, "built for");
}

/* The plugin is silent unless something is wrong, and then it names the cause. */
static void read_complaint(struct checkup *checkup, const char *message)
{
    if (strstr(message, "built for"))
        findings_add(&checkup->problems, "wrong-libpmix", message,
                     text_format("Replace %s with a plugin that was built against this libpmix.",
                                 checkup->location.plugin));
    else
        findings_add(&checkup->problems, "plugin-complains", message,
                     "Correct the setting, or lift the limit, that the plugin names.");
}

/* Returns the job's own account of its failure, or NULL. */
static const char *read_transcript(struct checkup *checkup, char *transcript)
{
    const char *failure = NULL;
    while (transcript) {
        const char *line = strsep(&transcript, "\n"), *message = after(line, PLUGIN_SAYS);
        checkup->server_offers |= after(line, SAYS_OFFERED) != NULL;
        checkup->attached |= after(line, SAYS_ATTACHED) != NULL;
        checkup->like_previous_rank |= after(line, SAYS_ALIKE) != NULL;
        checkup->job_ran |= after(line, SAYS_DONE) != NULL;
        failure = failure ?: after(line, SAYS_FAILED);
        if (message && !read_counts(checkup, message) && !is_explained(checkup, message))
            read_complaint(checkup, message);
    }
    return failure;
}

static const char *cure_for_server(const struct checkup *checkup)
{
    if (checkup->launcher == LAUNCHER_OTHER)
        return "Start the launcher with 'shmstore run --'. Its daemon on each node needs "
               "PMIX_MCA_gds=shmstore,hash, and a plugin that is on its search path and built for "
               "its libpmix.";
    return text_format("The server is slurmstepd, which does not see your environment. In "
                       "mpi.conf, set PMIxEnv=PMIX_MCA_gds=shmstore,hash;" PATH_VARIABLE "=%s (the "
                       "path only if the plugin is not in libpmix's own folder), or set the same "
                       "in pmix-mca-params.conf on every node.",
                       checkup->location.beside);
}

static void report_server(struct checkup *checkup)
{
    findings_add(
        &checkup->problems, "server-lacks-shmstore",
        text_format("The launcher's server (PMIx %s) offers only %s%s.",
                    getenv("PMIX_VERSION") ?: "of unknown version",
                    getenv("PMIX_GDS_MODULE") ?: "other stores",
                    settings_name_shmstore() ? ", although the ranks' settings name shmstore" : ""),
        cure_for_server(checkup));
}

/* A symptom is reported only if no cause is known. */
static void conclude(struct checkup *checkup, const char *failure)
{
    struct findings *problems = &checkup->problems;
    const char *ask_libpmix = "Run a job with PMIX_MCA_gds_base_verbose=10 for libpmix's account.";
    if (checkup->launcher != LAUNCHER_NONE && !checkup->server_offers)
        report_server(checkup);
    if (failure)
        findings_add(problems, "job-failed", text_format("The job failed: %s.", failure),
                     problems->count ? "Mend what is listed above first." : ask_libpmix);
    if (problems->count)
        return;
    if (!checkup->attached)
        findings_add(problems, "not-attached", "The rank did not choose shmstore.",
                     checkup->launcher == LAUNCHER_NONE
                         ? ask_libpmix
                         : "Do not change PMIX_MCA_gds between the launcher and the rank.");
    else if (checkup->direct_gets == 0 && !findings_have(&checkup->notes, "direct-get-off"))
        findings_add(problems, "not-direct", "The rank read the segment, but no get was direct.",
                     "Unload whatever interposes on PMIx_Get, such as a profiler in LD_PRELOAD.");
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

    const char *failure = read_transcript(checkup, transcript);
    if (!failure && (status != 0 || !checkup->job_ran))
        failure = text_format("it %s", child_ending(status));
    if (failure)
        checkup->job_ran = checkup->like_previous_rank = false;
    conclude(checkup, failure);
}

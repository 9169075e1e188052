#include "tools/check/diagnosis.h"

#include <stdlib.h>
#include <string.h>

#include "adapter/message.h"
#include "common/text.h"
#include "tools/check/job.h"
#include "tools/check/root.h"
#include "tools/child.h"
#include "tools/settings.h"

static const char *after(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

static bool read_counts(struct check_result *result, const char *message)
{
    const char *counts = strrchr(message, ':');
    return counts && sscanf(counts, ": %lu gets were direct, %lu", &result->direct_gets,
                            &result->other_gets) == 2;
}

static bool is_explained(const struct check_result *result, const char *message)
{
    for (size_t i = 0; i < result->problems.count; i++)
        if (strcmp(result->problems.items[i].cause, message) == 0)
            return true; /* both the server and the rank have said it */
    if ((strstr(message, MESSAGE_NO_BUILD) || strstr(message, MESSAGE_NO_RANK_SIDE)) &&
        (!result->plugin_loads || findings_have(&result->problems, NO_LONGER_ENABLED)))
        return true;
    if (strstr(message, MESSAGE_UNTRUSTED) && findings_have(&result->problems, UNTRUSTED_PLUGIN))
        return true;
    if (strstr(message, MESSAGE_REGISTERED))
        return true; /* This only informs those who have asked for verbose lines. */
    if (after(message, "PMIX_MCA_"))
        return findings_have(&result->problems, "bad-value");
    return result->launcher != LAUNCHER_NONE && !result->server_offers &&
           !strstr(message, MESSAGE_NO_BUILD);
}

/* The plugin is silent unless something is wrong, and then it names the cause. */
static void read_complaint(struct check_result *result, const char *message)
{
    if (strstr(message, MESSAGE_NO_BUILD))
        findings_add(
            &result->problems, "wrong-libpmix", message,
            "Build shmstore against this libpmix, install it, and run 'shmstore enable' again.");
    else if (strstr(message, MESSAGE_NO_RANK_SIDE))
        findings_add(&result->problems, "wrong-libpmix", message,
                     "Install a later version of shmstore, or use a released libpmix that is built "
                     "without --enable-debug.");
    else if (strstr(message, MESSAGE_NOT_REBOUND))
        findings_add(&result->notes, "direct-get-off", message,
                     "The answers are the same, but slower. Direct gets need x86-64 or aarch64, "
                     "a shared libpmix, and leave to call mprotect.");
    else
        findings_add(&result->problems, "plugin-complains", message,
                     "Correct the setting, or lift the limit, that the plugin names.");
}

/* Returns the job's own account of its failure, or NULL. */
static const char *read_transcript(struct check_result *result, char *transcript)
{
    /* The server's line has the cause and the cure, so the rank's own adds nothing to it. */
    bool server_explains = strstr(transcript, MESSAGE_JOB_USES) != NULL;
    const char *failure = NULL;
    while (transcript) {
        const char *line = strsep(&transcript, "\n"), *message = after(line, MESSAGE_PREFIX);
        result->server_offers |= after(line, JOB_LINE_OFFERED) != NULL;
        result->attached |= after(line, JOB_LINE_ATTACHED) != NULL;
        result->like_previous_rank |= after(line, JOB_LINE_ALIKE) != NULL;
        result->job_ran |= after(line, JOB_LINE_DONE) != NULL;
        failure = failure ?: after(line, JOB_LINE_FAILED);
        if (message && server_explains &&
            (strstr(message, " uses hash: ") || strstr(message, MESSAGE_NO_SEGMENT)))
            continue;
        if (message && !read_counts(result, message) && !is_explained(result, message))
            read_complaint(result, message);
    }
    return failure;
}

static const char *cure_for_server(const struct check_result *result)
{
    if (result->launcher == LAUNCHER_OTHER)
        return CURE_ENABLE " The launcher's PMIx needs a build of its own.";
    return "The server is slurmstepd, which does not see your environment. Run 'shmstore enable' "
           "as root on every node, with --pmix naming Slurm's PMIx, or use PMIxEnv in mpi.conf.";
}

static void report_server(struct check_result *result)
{
    findings_add(&result->problems, "server-lacks-shmstore",
                 text_format("The launcher's server (PMIx %s) offers only %s%s.",
                             getenv("PMIX_VERSION") ?: "of unknown version",
                             getenv("PMIX_GDS_MODULE") ?: "other stores",
                             settings_select_shmstore()
                                 ? ", although the ranks' settings select shmstore"
                                 : ""),
                 cure_for_server(result));
}

/* Slurm's server is root. It finds the rank's loader for certain only in libpmix's own folder. */
static void explain_server(struct check_result *result)
{
    bool is_root = result->launcher == LAUNCHER_SLURM;
    if (is_root && result->location.in_libpmix_folder)
        check_trust(result, &result->problems);
    if (!findings_have(&result->problems, UNTRUSTED_PLUGIN))
        report_server(result);
    if (is_root)
        check_trust(result, &result->problems);
}

/* A symptom is reported only if no cause is known. */
static void conclude(struct check_result *result, const char *failure)
{
    struct findings *problems = &result->problems;
    const char *ask_libpmix = "Run a job with PMIX_MCA_gds_base_verbose=10 for libpmix's account.";
    if (result->launcher != LAUNCHER_NONE && !result->server_offers)
        explain_server(result);
    if (failure)
        findings_add(problems, "job-failed", text_format("The job failed: %s.", failure),
                     problems->count ? "Mend what is listed above first." : ask_libpmix);
    if (problems->count)
        return;
    if (!result->attached)
        findings_add(problems, "not-attached", "The rank did not choose shmstore.",
                     result->launcher == LAUNCHER_NONE ? ask_libpmix
                                                       : "Do not set PMIX_MCA_gds for the rank.");
    else if (result->direct_gets == 0 && !findings_have(&result->notes, "direct-get-off"))
        findings_add(problems, "not-direct", "The rank read the segment, but no get was direct.",
                     "Unload whatever interposes on PMIx_Get, such as a profiler in LD_PRELOAD.");
}

void diagnose_job(struct check_result *result, char *transcript, int status)
{
    const char *failure = read_transcript(result, transcript);
    if (!failure && (status != 0 || !result->job_ran))
        failure = text_format("it %s", child_ending(status));
    if (failure)
        result->job_ran = result->like_previous_rank = false;
    conclude(result, failure);
}

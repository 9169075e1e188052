/* Draws conclusions from what check's job said. */
#include <stdlib.h>
#include <string.h>

#include "adapter/message.h"
#include "tools/check_job.h"
#include "tools/checkup.h"
#include "tools/child.h"
#include "tools/text.h"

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
           !strstr(message, MESSAGE_WRONG_BUILD);
}

/* The plugin is silent unless something is wrong, and then it names the cause. */
static void read_complaint(struct checkup *checkup, const char *message)
{
    if (strstr(message, MESSAGE_WRONG_BUILD))
        findings_add(&checkup->problems, "wrong-libpmix", message,
                     text_format("Replace %s with a plugin that was built against this libpmix.",
                                 checkup->location.plugin));
    else if (strstr(message, MESSAGE_OTHER_RELEASE))
        findings_add(&checkup->problems, "wrong-libpmix", message,
                     "Give the ranks the server's release of libpmix, and a plugin built for it.");
    else if (strstr(message, MESSAGE_NOT_REBOUND))
        findings_add(&checkup->notes, "direct-get-off", message,
                     "The answers are the same, but slower. Direct gets need x86-64, a shared "
                     "libpmix, and leave to call mprotect.");
    else
        findings_add(&checkup->problems, "plugin-complains", message,
                     "Correct the setting, or lift the limit, that the plugin names.");
}

/* Returns the job's own account of its failure, or NULL. */
static const char *read_transcript(struct checkup *checkup, char *transcript)
{
    const char *failure = NULL;
    while (transcript) {
        const char *line = strsep(&transcript, "\n"), *message = after(line, MESSAGE_PREFIX);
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

void judge_job(struct checkup *checkup, char *transcript, int status)
{
    const char *failure = read_transcript(checkup, transcript);
    if (!failure && (status != 0 || !checkup->job_ran))
        failure = text_format("it %s", child_ending(status));
    if (failure)
        checkup->job_ran = checkup->like_previous_rank = false;
    conclude(checkup, failure);
}

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/trust.h"
#include "tools/check/launch.h"
#include "tools/check/log.h"
#include "tools/check/node.h"
#include "tools/check/output.h"
#include "tools/check/parameters.h"
#include "tools/check/root.h"
#include "tools/check/system.h"
#include "tools/commands.h"

static enum launcher find_launcher(struct check_result *result)
{
    /* mpirun starts its daemons with srun, so its ranks have Slurm's variables too. */
    const char *nspace = getenv("PMIX_NAMESPACE");
    if (nspace && getenv("PMIX_RANK"))
        return strncmp(nspace, "slurm.", strlen("slurm.")) == 0 ? LAUNCHER_SLURM : LAUNCHER_OTHER;
    if (getenv("SLURM_STEP_NUM_TASKS"))
        findings_add(&result->notes, "srun-without-pmix",
                     "This job step has no PMIx server, so check started its own.",
                     "To check Slurm's, use srun --mpi=pmix.");
    return LAUNCHER_NONE;
}

/*
 * When a rank fails, Open MPI 5's mpirun ends the job without reading what is left in the ranks'
 * output. That is a pty, whose writer cannot tell when it has been read.
 */
static void let_launcher_read_reports(void)
{
    if (fflush(stdout) == 0)
        sleep(1);
}

int command_check(const struct invocation *invocation)
{
    /* One write for the report, so that those of several ranks do not mix. */
    static char buffer[1 << 16];
    static struct check_result result;
    setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));

    if (invocation->json && invocation->quiet)
        refuse_usage("--json and --quiet do not go together");
    result.launcher = find_launcher(&result);
    if (result.launcher == LAUNCHER_NONE)
        adopt_slurm_parameters();
    check_libpmix(&result);
    result.location = locate_plugin();
    if (result.launcher == LAUNCHER_NONE) {
        check_node(&result);
        check_log(&result);
    }
    check_plugin(&result);
    check_parameters(&result);
    check_with_job(&result);
    /* The exit status too is left to the rank that reports: a launcher ends the job at a failure.
     */
    if (result.like_previous_rank)
        return EXIT_SUCCESS;
    /* Builds that this job did not need may still be meant for a root server. */
    if (can_be_root() || result.location.in_libpmix_folder)
        check_trust(&result, &result.notes);
    check_machine(&result);

    if (invocation->json)
        print_result_json(&result);
    else if (invocation->quiet)
        print_first_problem(&result);
    else
        print_result(&result);
    if (result.problems.count == 0)
        return EXIT_SUCCESS;
    if (result.launcher != LAUNCHER_NONE)
        let_launcher_read_reports();
    return EXIT_FAILURE;
}

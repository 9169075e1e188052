#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/checkup.h"
#include "tools/commands.h"
#include "tools/text.h"

void findings_add(struct findings *findings, const char *id, const char *cause, const char *cure)
{
    struct finding *items = reallocarray(findings->items, findings->count + 1, sizeof(*items));
    if (!items)
        errx(EXIT_FAILURE, "out of memory");
    items[findings->count++] = (struct finding){id, cause, cure};
    findings->items = items;
}

bool findings_have(const struct findings *findings, const char *id)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].id, id) == 0)
            return true;
    return false;
}

static enum launcher find_launcher(struct checkup *checkup)
{
    /* mpirun starts its daemons with srun, so its ranks have Slurm's variables too. */
    const char *nspace = getenv("PMIX_NAMESPACE");
    if (nspace && getenv("PMIX_RANK"))
        return strncmp(nspace, "slurm.", strlen("slurm.")) == 0 ? LAUNCHER_SLURM : LAUNCHER_OTHER;
    if (getenv("SLURM_STEP_NUM_TASKS"))
        findings_add(&checkup->notes, "srun-without-pmix",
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
    static struct checkup checkup;
    setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));

    checkup.launcher = find_launcher(&checkup);
    if (check_libpmix(&checkup)) {
        check_plugin(&checkup);
        check_parameters(&checkup);
        check_with_job(&checkup);
    }
    /* Its verdict too is left to the rank that reports: a launcher ends the job at a failure. */
    if (checkup.like_previous_rank)
        return EXIT_SUCCESS;
    check_machine(&checkup);

    if (invocation->json)
        checkup_print_json(&checkup);
    else
        checkup_print(&checkup);
    if (checkup.problems.count == 0)
        return EXIT_SUCCESS;
    if (checkup.launcher != LAUNCHER_NONE)
        let_launcher_read_reports();
    return EXIT_FAILURE;
}

/* `shmstore compare` runs the user's launch line with shmstore off and on. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/child.h"
#include "tools/commands.h"
#include "tools/compare/launcher.h"
#include "tools/compare/output.h"
#include "tools/compare/remarks.h"

#define NO_REPORT                                                                                  \
    "no rank reported the end of MPI_Init or PMIx_Init. The ranks must be started through PMIx "   \
    "(srun --mpi=pmix), be linked dynamically, get LD_PRELOAD (no --export=NONE), and have their " \
    "standard error reach the launcher's output"

/* Off and on, then on and off: neither gains from always running second, or from a steady drift. */
static enum setting_of_run setting_of(size_t run)
{
    return (run + run / SETTINGS) % SETTINGS;
}

static struct run_result measure(const struct launch_line *line, size_t run)
{
    const char *setting = name_of_setting(setting_of(run));
    struct tally tally = {0};
    struct transcript transcript = {.tally = &tally};
    int status = launcher_run(line, &transcript);
    struct run_result result = tally_finish(&tally);
    if (status == 0 && result.reported > 0)
        return result;

    if (status != 0)
        warnx("run %zu, with shmstore %s: %s %s", run + 1, setting, line->words[0],
              child_ending(status));
    else
        warnx("run %zu, with shmstore %s: " NO_REPORT, run + 1, setting);
    transcript_print_last_lines(&transcript, stderr);
    exit(EXIT_FAILURE);
}

static int conclude(const struct run *runs, size_t count, bool json)
{
    struct summary summary = summarize(runs, count);
    if (json)
        print_comparison_json(&summary);
    else
        print_comparison_table(&summary);
    const char *problem = problem_with(&summary);
    free(summary.nodes);
    if (!problem)
        return EXIT_SUCCESS;
    fflush(stdout);
    warnx("%s", problem);
    return EXIT_FAILURE;
}

int command_compare(const struct invocation *invocation)
{
    static struct launch_line lines[SETTINGS];
    static struct run runs[SETTINGS * MAX_PAIRS];
    launch_lines_prepare(invocation->operands, lines);
    size_t count = SETTINGS * invocation->pairs;
    for (size_t i = 0; i < count; i++) {
        enum setting_of_run setting = setting_of(i);
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "Run %zu of %zu, with shmstore %s\n", i + 1, count,
                    name_of_setting(setting));
        runs[i] = (struct run){setting, measure(&lines[setting], i)};
    }
    return conclude(runs, count, invocation->json);
}

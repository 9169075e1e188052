/* `shmstore compare-daemon off|on DAEMON...` is the launch agent of a comparison. Ranks inherit the
 * probe from their daemon, so they get it even if a script hides mpirun's command line. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/compare/launch_line.h"

int command_compare_daemon(const struct invocation *invocation)
{
    const char *name = invocation->operands[0];
    char *const *daemon = invocation->operands + 1;
    enum setting_of_run setting = strcmp(name, name_of_setting(ON)) == 0 ? ON : OFF;
    if (strcmp(name, name_of_setting(setting)) != 0 || !*daemon)
        refuse_usage("compare-daemon needs off or on, and a command");

    /* Preparing both adds the same time to each. */
    static struct launch_line lines[SETTINGS];
    launch_lines_prepare((char *[]){*daemon, NULL}, lines);
    execvpe(*daemon, daemon, lines[setting].environment);
    err(EXIT_FAILURE, "%s", *daemon);
}

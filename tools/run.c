#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/locate.h"

/* As env(1) has them. */
enum {
    EXIT_CANNOT_PREPARE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

int command_run(const struct invocation *invocation)
{
    struct location location = locate_plugin();
    const char *obstacle = select_plugin(&location);
    if (obstacle)
        errx(EXIT_CANNOT_PREPARE, "cannot use %s/" PLUGIN_FILE ": %s", location.beside, obstacle);
    execvp(invocation->operands[0], invocation->operands);
    err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", invocation->operands[0]);
}

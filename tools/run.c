#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/launcher_environment.h"
#include "tools/settings.h"

/* As env(1) has them. */
enum {
    EXIT_CANNOT_PREPARE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

int command_run(const struct invocation *invocation)
{
    struct location location = locate_plugin();
    if (!switch_on_for_command(&location, invocation->operands))
        return EXIT_CANNOT_PREPARE;
    if (invocation->trace)
        setenv(VARIABLE_PREFIX SHMSTORE_PREFIX "trace", "1", true);
    execvp(invocation->operands[0], invocation->operands);
    err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", invocation->operands[0]);
}

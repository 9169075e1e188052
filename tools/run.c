#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/command_line.h"
#include "tools/commands.h"
#include "tools/launcher_environment.h"
#include "tools/settings.h"

/* As env(1) has them. */
enum {
    EXIT_CANNOT_PREPARE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

/* PMIx 3 warns of the search path in each process, so it is set only where it helps. */
static void make_loader_findable(const struct location *location, char *const *command)
{
    if (location->on_search_path && !location->in_libpmix_folder)
        return;
    struct visible_pmix visible = command_line_inspect(command);
    bool has_own_loader = access(loader_beside_program(), F_OK) == 0;
    if (location->in_libpmix_folder && !(visible.other_libpmix && has_own_loader))
        return;
    if (visible.old_program && has_own_loader) {
        if (!switch_is_on(settings_find(SHMSTORE_PREFIX "quiet").value))
            warnx("%s has a PMIx older than 4.2, so it runs without shmstore", visible.old_program);
        return;
    }
    const char *obstacle = add_loader_to_path(location);
    if (obstacle)
        errx(EXIT_CANNOT_PREPARE, "cannot use %s: %s", loader_beside_program(), obstacle);
}

int command_run(const struct invocation *invocation)
{
    struct location location = locate_plugin();
    make_loader_findable(&location, invocation->operands);
    select_shmstore();
    if (invocation->trace)
        setenv(VARIABLE_PREFIX SHMSTORE_PREFIX "trace", "1", true);
    execvp(invocation->operands[0], invocation->operands);
    err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", invocation->operands[0]);
}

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

static bool finds_loader(const struct location *location, struct visible_pmix visible)
{
    if (location->in_libpmix_folder)
        return !visible.other_libpmix;
    return location->in_user_folder && !visible.ignores_user_folder;
}

/* No search path suits both an old PMIx and a later one, so it is set only where it helps, and in
 * the form for those who will read it. */
static void make_loader_findable(const struct location *location, char *const *command)
{
    bool has_own_loader = access(loader_beside_program(), F_OK) == 0;
    if (location->on_search_path &&
        (!has_own_loader || !(location->in_libpmix_folder || location->in_user_folder)))
        return;
    struct visible_pmix visible = command_line_inspect(command);
    if (visible.old_launcher && has_own_loader) {
        if (!switch_is_on(settings_find(SHMSTORE_PREFIX "quiet").value))
            warnx("%s has a PMIx that is too old for a server, so its job runs without shmstore",
                  visible.old_program);
        return;
    }
    if (finds_loader(location, visible))
        return;
    const char *obstacle = path_obstacle(location);
    if (obstacle)
        errx(EXIT_CANNOT_PREPARE, "cannot use %s: %s", loader_beside_program(), obstacle);
    bool all_ranks_are_old = visible.old_program && !visible.new_after_old;
    if (all_ranks_are_old)
        offer_loader_to_old_pmix(visible.new_before_old ? RANK_PATH_VARIABLE : PATH_VARIABLE,
                                 !visible.ignores_user_folder);
    if (!all_ranks_are_old || visible.new_before_old)
        offer_loader_to_any_pmix(location);
}

int command_run(const struct invocation *invocation)
{
    struct location location = locate_plugin();
    unsetenv(RANK_PATH_VARIABLE);
    make_loader_findable(&location, invocation->operands);
    select_shmstore();
    if (invocation->trace)
        setenv(VARIABLE_PREFIX SHMSTORE_PREFIX "trace", "1", true);
    execvp(invocation->operands[0], invocation->operands);
    err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", invocation->operands[0]);
}

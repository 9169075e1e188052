#include "tools/launcher_environment.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "common/text.h"
#include "tools/command_line.h"
#include "tools/settings.h"

void select_shmstore(void)
{
    /* Any list may leave shmstore out, and one that names it stops a PMIx that lacks it. */
    const char *stores = settings_find("gds").value;
    if (*stores)
        setenv(VARIABLE_PREFIX "gds", with_shmstore_and_hash(stores).text, true);
    setenv(VARIABLE_PREFIX ENABLE_PARAMETER, "1", true);
}

const char *path_obstacle(const struct location *location)
{
    if (!location->plugin)
        return "it is neither there nor on libpmix's search path";
    if (strpbrk(location->beside, ":;"))
        return "libpmix cannot search a folder that has ':' or ';' in its path";
    return NULL;
}

void offer_loader_to_any_pmix(const struct location *location)
{
    char *old_folder = beside_loader(loader_beside_program(), OLD_PLUGIN_FOLDER);
    bool has_old_name = access(old_folder, F_OK) == 0;
    char *folders = text_format("%s%s%s", location->beside, has_old_name ? ":" : "",
                                has_old_name ? old_folder : "");
    extend_search_path(folders);
    setenv(VARIABLE_PREFIX LOAD_ERRORS_PARAMETER, "0", false);
    free(folders);
    free(old_folder);
}

void offer_loader_to_old_pmix(const char *variable, bool reads_user_folder)
{
    char *old_folder = beside_loader(loader_beside_program(), OLD_PLUGIN_FOLDER);
    char *path =
        text_format("SYS_DEFAULT:%s%s", reads_user_folder ? "USR_DEFAULT:" : "", old_folder);
    setenv(variable, path, true);
    free(path);
    free(old_folder);
}

static bool finds_loader(const struct location *location, struct visible_pmix visible)
{
    if (location->in_libpmix_folder)
        return !visible.other_libpmix;
    return location->in_user_folder && !visible.ignores_user_folder;
}

/* No search path suits both an old PMIx and a later one, so it is set only where it helps, and in
 * the form for those who will read it. */
static bool make_loader_findable(const struct location *location, char *const *command)
{
    bool has_own_loader = access(loader_beside_program(), F_OK) == 0;
    if (location->on_search_path &&
        (!has_own_loader || !(location->in_libpmix_folder || location->in_user_folder)))
        return true;
    struct visible_pmix visible = command_line_inspect(command);
    if (visible.old_launcher && has_own_loader) {
        if (!switch_is_on(settings_find(SHMSTORE_PREFIX "quiet").value))
            warnx("%s has a PMIx that is too old for a server, so its job runs without shmstore",
                  visible.old_program);
        return true;
    }
    if (finds_loader(location, visible))
        return true;
    const char *obstacle = path_obstacle(location);
    if (obstacle) {
        warnx("cannot use %s: %s", loader_beside_program(), obstacle);
        return false;
    }
    bool all_ranks_are_old = visible.old_program && !visible.new_after_old;
    if (all_ranks_are_old)
        offer_loader_to_old_pmix(visible.new_before_old ? RANK_PATH_VARIABLE : PATH_VARIABLE,
                                 !visible.ignores_user_folder);
    if (!all_ranks_are_old || visible.new_before_old)
        offer_loader_to_any_pmix(location);
    return true;
}

bool switch_on_for_command(const struct location *location, char *const *command)
{
    unsetenv(RANK_PATH_VARIABLE);
    if (!make_loader_findable(location, command))
        return false;
    select_shmstore();
    return true;
}

#include "tools/launcher_environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "common/text.h"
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

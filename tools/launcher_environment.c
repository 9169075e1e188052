#include "tools/launcher_environment.h"

#include <stdlib.h>
#include <string.h>

#include "tools/settings.h"

void select_shmstore(void)
{
    /* Any list may leave shmstore out, and one that names it stops a PMIx that lacks it. */
    if (*settings_find("gds").value)
        setenv(VARIABLE_PREFIX "gds", ALL_BUT_OTHER_STORES, true);
    setenv(VARIABLE_PREFIX ENABLE_PARAMETER, "1", true);
}

const char *add_loader_to_path(const struct location *location)
{
    if (!location->plugin)
        return "it is neither there nor on libpmix's search path";
    if (strpbrk(location->beside, ":;"))
        return "libpmix cannot search a folder that has ':' or ';' in its path";
    extend_search_path(location->beside);
    return NULL;
}

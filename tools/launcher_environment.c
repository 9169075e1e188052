#include "tools/launcher_environment.h"

#include <stdlib.h>
#include <string.h>

#include "adapter/selection.h"
#include "tools/settings.h"

void select_shmstore(void)
{
    /* Any list may leave shmstore out, and one that names it stops a PMIx that lacks it. */
    const char *stores = settings_find("gds").value;
    if (*stores)
        setenv(VARIABLE_PREFIX "gds", with_shmstore_and_hash(stores).text, true);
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

#include "tools/locate.h"

#include "src/include/pmix_config.h"

#include "src/mca/base/pmix_base.h"
#include "src/runtime/pmix_init_util.h"

#include <dlfcn.h>
#include <libgen.h>
#include <pmix.h>

#include "adapter/release.h"
#include "tools/text.h"

char *locate_libpmix(void)
{
    /* The string lies in the library. A function's address may be that of a stub in here. */
    Dl_info library;
    return dladdr(PMIx_Get_version(), &library) ? realpath(library.dli_fname, NULL) : NULL;
}

const char *libpmix_version(void)
{
    static char version[32];
    /* As in "OpenPMIx 4.2.2rc2 (PMIx Standard: ...". */
    sscanf(PMIx_Get_version(), "%*[^0-9]%31[0-9.]", version);
    return version;
}

const char *libpmix_version_built_for(void)
{
    static char version[32];
    snprintf(version, sizeof(version), "%d.%d.%d", (int)PMIX_VERSION_MAJOR, (int)PMIX_VERSION_MINOR,
             (int)PMIX_VERSION_RELEASE);
    return version;
}

const char *libpmix_mismatch(void)
{
    static struct ds_error error;
    if (strcmp(libpmix_version(), libpmix_version_built_for()) != 0)
        return text_format("shmstore was built for PMIx %s, but the libpmix in use is %s.",
                           libpmix_version_built_for(), libpmix_version());
    return release_matches(&error) ? NULL : error.text;
}

static char *plugin_in(const char *folder)
{
    char *file = text_format("%s/" PLUGIN_FILE, folder);
    if (access(file, F_OK) == 0)
        return file;
    free(file);
    return NULL;
}

static char *folder_beside_program(void)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return text_format("../lib/pmix");
    const char *prefix = dirname(dirname(program));
    return text_format("%s/lib/pmix", strcmp(prefix, "/") == 0 ? "" : prefix);
}

struct location locate_plugin(void)
{
    struct location location = {.search_path = "", .beside = folder_beside_program()};
    /* libpmix keeps the path as "pmix@FOLDER:FOLDER". */
    if (pmix_init_util(NULL, 0, NULL) == PMIX_SUCCESS && pmix_mca_base_component_path)
        location.search_path = strchr(pmix_mca_base_component_path, '@') + 1;
    for (char *rest = strdupa(location.search_path); rest && !location.plugin;)
        location.plugin = plugin_in(strsep(&rest, ":"));

    location.on_search_path = location.plugin != NULL;
    if (!location.plugin)
        location.plugin = plugin_in(location.beside);
    return location;
}

const char *libpmix_parameter(const char *name)
{
    int index;
    const char **value = NULL;
    if (pmix_mca_base_var_find_by_name(name, &index) != PMIX_SUCCESS ||
        pmix_mca_base_var_get_value(index, (void *)&value, NULL, NULL) != PMIX_SUCCESS)
        return NULL;
    return value && *value && **value ? *value : NULL;
}

static void extend_search_path(const char *folder)
{
    const char *former = libpmix_parameter("mca_base_component_path");
    if (former && strcmp(former, pmix_mca_base_system_default_path) == 0)
        former = NULL; /* Debian's default, which is searched anyway */
    char *path = text_format("%s%s%s", former ? former : "", former ? ":" : "", folder);
    setenv(PATH_VARIABLE, path, true);
    free(path);
}

const char *select_plugin(const struct location *location)
{
    if (!location->plugin)
        return "it is neither there nor on libpmix's search path";
    if (!location->on_search_path && strpbrk(location->beside, ":;"))
        return "libpmix cannot search a folder that has ':' or ';' in its path";
    if (!location->on_search_path)
        extend_search_path(location->beside);
    /* With hash named too, a node that lacks the plugin still runs the job. */
    setenv("PMIX_MCA_gds", "shmstore,hash", true);
    return NULL;
}

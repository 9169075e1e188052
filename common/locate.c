#include "common/locate.h"

#include "src/include/pmix_config.h"

#include "src/mca/base/pmix_base.h"
#include "src/runtime/pmix_init_util.h"

#include <err.h>
#include <libgen.h>
#include <pmix.h>

#include "adapter/release.h"
#include "common/text.h"

static char *loader_in(const char *folder)
{
    char *file = text_format("%s/" PLUGIN_FILE, folder);
    if (access(file, F_OK) == 0)
        return file;
    free(file);
    return NULL;
}

/* Like the loader, this starts from the parent of the folder that really holds the file. */
char *beside_loader(const char *loader, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(loader, real))
        return text_format("../%s", path);
    const char *prefix = dirname(dirname(real));
    return text_format("%s/%s", strcmp(prefix, "/") == 0 ? "" : prefix, path);
}

const char *loader_beside_program(void)
{
    static const char *loader;
    if (loader)
        return loader;
    /* An RPM package has its libraries in lib64. */
    char *in_lib64 = beside_loader("/proc/self/exe", "lib64/pmix/" PLUGIN_FILE);
    if (access(in_lib64, F_OK) == 0)
        return loader = in_lib64;
    free(in_lib64);
    loader = beside_loader("/proc/self/exe", "lib/pmix/" PLUGIN_FILE);
    return loader;
}

char *build_of(const char *loader, int release)
{
    char *name = text_format(BUILD_FILE_FORMAT, RELEASE_PARTS(release));
    char *build = beside_loader(loader, name);
    free(name);
    return build;
}

/* libpmix keeps its path as "pmix@FOLDER:FOLDER", and may have more such parts after a ';'. */
static char *read_search_path(void)
{
    pmix_status_t status = pmix_init_util(NULL, 0, NULL);
    if (status != PMIX_SUCCESS)
        errx(EXIT_FAILURE, "libpmix cannot read its parameters: %s", PMIx_Error_string(status));
    const char *parts = pmix_mca_base_component_path ?: "";
    char *folders = text_format("%s", "");
    for (char *rest = strdupa(parts); rest;) {
        const char *part = strsep(&rest, ";");
        if (strncmp(part, "pmix@", strlen("pmix@")) != 0)
            continue;
        char *more = text_format("%s%s%s", folders, *folders ? ":" : "", part + strlen("pmix@"));
        free(folders);
        folders = more;
    }
    return folders;
}

struct location locate_plugin(void)
{
    struct location location = {
        .search_path = read_search_path(),
        .beside = dirname(text_format("%s", loader_beside_program())),
    };
    for (char *rest = strdupa(location.search_path); rest && !location.plugin;) {
        const char *folder = strsep(&rest, ":");
        location.plugin = loader_in(folder);
        location.in_libpmix_folder =
            location.plugin && strcmp(folder, pmix_mca_base_system_default_path) == 0;
        location.in_user_folder =
            location.plugin && strcmp(folder, pmix_mca_base_user_default_path ?: "") == 0;
    }

    location.on_search_path = location.plugin != NULL;
    if (!location.plugin)
        location.plugin = loader_in(location.beside);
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

void extend_search_path(const char *folder)
{
    const char *former = libpmix_parameter("mca_base_component_path") ?: "";
    if (strcmp(former, pmix_mca_base_system_default_path) == 0)
        former = ""; /* This is Debian's default, which is searched anyway. */
    char *path = text_format("%s%s%s%s", former, *former ? ":" : "", folder,
                             strstr(former, PATH_ENDING_FOR_PMIX3) ? "" : PATH_ENDING_FOR_PMIX3);
    setenv(PATH_VARIABLE, path, true);
    free(path);
}

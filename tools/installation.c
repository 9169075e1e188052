#include "tools/installation.h"

#include "src/include/pmix_config.h"

#include "src/mca/pinstalldirs/pinstalldirs_types.h"
#include "src/runtime/pmix_init_util.h"

#include <dlfcn.h>
#include <err.h>
#include <pwd.h>
#include <sys/stat.h>

#include "common/text.h"
#include "tools/libpmix.h"

static char *libpmix_in(const char *where)
{
    static const char *const endings[] = {"", "/libpmix.so.2", "/lib/libpmix.so.2",
                                          "/lib64/libpmix.so.2"};
    for (size_t i = 0; i < sizeof(endings) / sizeof(*endings); i++) {
        char *candidate = text_format("%s%s", where, endings[i]);
        char *file = realpath(candidate, NULL);
        struct stat status;
        free(candidate);
        if (file && stat(file, &status) == 0 && S_ISREG(status.st_mode))
            return file;
        free(file);
    }
    errx(EXIT_FAILURE, "there is no libpmix.so.2 in %s, nor in its lib or lib64", where);
}

/* In a namespace of its own, the library does not bind to the libpmix that this program has. */
static void *open_apart(const char *libpmix)
{
    void *library = dlmopen(LM_ID_NEWLM, libpmix, RTLD_LAZY);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    return library;
}

/* Only the library knows its folders. What is asked of it here is the same from 4.2 to 7.0. */
struct installation installation_find(const char *where)
{
    /* libpmix would otherwise complain of each byte of a damaged file, which we explain once. */
    setenv("PMIX_MCA_mca_base_param_files", "none", true);
    const char *libpmix = where ? libpmix_in(where) : locate_libpmix();
    void *library = where ? open_apart(libpmix) : RTLD_DEFAULT;
    const char *(*get_version)(void) = dlsym(library, "PMIx_Get_version");
    __typeof__(pmix_init_util) *read_parameters = dlsym(library, "pmix_init_util");
    const pmix_pinstall_dirs_t *folders = dlsym(library, "pmix_pinstall_dirs");
    char *const *plugin_folder = dlsym(library, "pmix_mca_base_system_default_path");
    if (!get_version)
        errx(EXIT_FAILURE, "%s is not a libpmix", libpmix);

    const char *release = release_in(get_version());
    if (!read_parameters || !folders || !plugin_folder)
        errx(EXIT_FAILURE, "%s is PMIx %s, which cannot load shmstore", libpmix, release);
    if (read_parameters(NULL, 0, NULL) != PMIX_SUCCESS)
        errx(EXIT_FAILURE, "%s cannot read its parameters", libpmix);
    return (struct installation){
        .libpmix = libpmix,
        .release = release,
        .plugin_folder = *plugin_folder,
        .parameter_file = text_format("%s/pmix-mca-params.conf", folders->sysconfdir),
        .override_file = text_format("%s/pmix-mca-params-override.conf", folders->sysconfdir),
    };
}

char *user_pmix_folder(void)
{
    const char *folder = getenv("HOME");
    if (!folder) {
        const struct passwd *user = getpwuid(geteuid());
        folder = user ? user->pw_dir : "";
    }
    return *folder ? text_format("%s/.pmix", folder) : NULL;
}

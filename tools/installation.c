#include "tools/installation.h"

#include "src/include/pmix_config.h"

#include "src/mca/pinstalldirs/pinstalldirs_types.h"

#include <dlfcn.h>
#include <err.h>
#include <pwd.h>
#include <sys/stat.h>

#include "adapter/release.h"
#include "common/text.h"
#include "tools/libpmix.h"
#include "tools/library_file.h"

static char *regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
}

/* Open MPI 4 embeds PMIx in a plugin of its own, or reaches it through one. Later ones link it. */
static char *library_in(const char *where)
{
    static const char *const folders[] = {"", "/lib", "/lib64"};
    static const char *const names[] = {"libpmix.so.2", "openmpi/mca_pmix_pmix3x.so",
                                        "openmpi/mca_pmix_ext3x.so", "openmpi3/mca_pmix_ext3x.so",
                                        "libmpi.so.40"};
    char *file = regular_file(where);
    for (size_t name = 0; name < sizeof(names) / sizeof(*names); name++)
        for (size_t folder = 0; folder < sizeof(folders) / sizeof(*folders) && !file; folder++) {
            char *candidate = text_format("%s%s/%s", where, folders[folder], names[name]);
            file = regular_file(candidate);
            free(candidate);
        }
    if (!file)
        errx(EXIT_FAILURE,
             "there is no libpmix.so.2 and no Open MPI in %s, nor in its lib or lib64", where);
    return file;
}

/* In a namespace of its own, the library does not bind to the libpmix that this program has. */
static void *open_apart(const char *libpmix)
{
    void *library = dlmopen(LM_ID_NEWLM, libpmix, RTLD_LAZY);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    return library;
}

/* Only the library knows its folders. What is asked of it here is the same from 3.2 to 7.0. */
static const pmix_pinstall_dirs_t *folders_of(void *library)
{
    int (*open_framework)(void *, int) = dlsym(library, "pmix_mca_base_framework_open");
    int (*find_folders)(void *, size_t) = dlsym(library, "pmix_pinstall_dirs_base_init");
    void *framework = dlsym(library, "pmix_pinstalldirs_base_framework");
    if (!open_framework || !find_folders || !framework || open_framework(framework, 0) != 0 ||
        find_folders(NULL, 0) != 0)
        return NULL;
    return dlsym(library, "pmix_pinstall_dirs");
}

struct installation installation_find(const char *where)
{
    const char *file = where ? library_in(where) : NULL;
    void *library = where ? open_apart(file) : RTLD_DEFAULT;
    const char *(*get_version)(void) = dlsym(library, "PMIx_Get_version");
    if (!get_version)
        errx(EXIT_FAILURE, "%s is not a libpmix", file);

    const char *libpmix = file_with_text(get_version());
    int release = parse_release(get_version()).number;
    const pmix_pinstall_dirs_t *folders =
        release >= OLDEST_RANK_RELEASE ? folders_of(library) : NULL;
    if (!folders)
        errx(EXIT_FAILURE, "%s is PMIx %s, which cannot load shmstore", libpmix,
             release_text(release));
    return (struct installation){
        .libpmix = libpmix,
        .release = release,
        .plugin_folder = folders->pmixlibdir,
        .parameter_file = text_format("%s/pmix-mca-params.conf", folders->sysconfdir),
        .override_file = text_format("%s/pmix-mca-params-override.conf", folders->sysconfdir),
        .reads_user_folder = read_library_file(libpmix).reads_user_folder,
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

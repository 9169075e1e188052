#include "tools/installation.h"

#include "src/include/pmix_config.h"

#include "src/mca/pinstalldirs/pinstalldirs_types.h"

#include <dlfcn.h>
#include <err.h>
#include <pwd.h>
#include <sys/stat.h>

#include "adapter/release.h"
#include "common/text.h"
#include "common/trust.h"
#include "tools/child.h"
#include "tools/confine.h"
#include "tools/libpmix.h"
#include "tools/library_file.h"

enum {
    QUERY_SECONDS = 10
};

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
    return file;
}

bool installation_exists(const char *where)
{
    char *file = library_in(where);
    bool found = file != NULL;
    free(file);
    return found;
}

/* A package may install one file under several names, as hard links. */
bool is_same_installation(const char *one, const char *other)
{
    char *files[] = {library_in(one), library_in(other)};
    struct stat a, b;
    bool same = files[0] && files[1] && stat(files[0], &a) == 0 && stat(files[1], &b) == 0 &&
                a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    free(files[0]);
    free(files[1]);
    return same || strcmp(one, other) == 0;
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
    if (where && !file)
        errx(EXIT_FAILURE,
             "there is no libpmix.so.2 and no Open MPI in %s, nor in its lib or lib64", where);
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
        .sysconfdir = folders->sysconfdir,
        .reads_user_folder = read_library_file(libpmix).reads_user_folder,
    };
}

#define QUERY_ANSWER "installation:\n"

void become_owner_of(const char *where)
{
    char *file = library_in(where);
    struct distrust distrust;
    if (file && geteuid() == 0 && judge_path(file, 0, &distrust) != PATH_TRUSTED &&
        !become_user(owner_of_libpmix(file) ?: NOBODY))
        err(EXIT_FAILURE, "%s is not root's, and root cannot become its owner", file);
    free(file);
}

static int print_installation(const void *where)
{
    become_owner_of(where);
    struct installation pmix = installation_find(where);
    printf(QUERY_ANSWER "%d\n%s\n%s\n%s\n", pmix.release, pmix.libpmix, pmix.plugin_folder,
           pmix.sysconfdir);
    return EXIT_SUCCESS;
}

const char *installation_query(const char *where, struct installation *installation)
{
    char *transcript;
    int status = child_record(print_installation, where, QUERY_SECONDS, &transcript);
    char *rest = strstr(transcript, QUERY_ANSWER);
    if (status != 0 || !rest) {
        const char *message = strsep(&transcript, "\n"), *colon = strstr(message, ": ");
        return colon ? colon + strlen(": ")
                     : text_format("the attempt to load it %s", child_ending(status));
    }
    rest += strlen(QUERY_ANSWER);
    *installation = (struct installation){.release = (int)strtol(strsep(&rest, "\n"), NULL, 10)};
    installation->libpmix = strsep(&rest, "\n") ?: "";
    installation->plugin_folder = strsep(&rest, "\n") ?: "";
    installation->sysconfdir = strsep(&rest, "\n") ?: "";
    return NULL;
}

const char *own_sysconfdir(void)
{
    return pmix_pinstall_dirs.sysconfdir;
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

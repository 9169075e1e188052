#include "tools/command_line.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "tools/child.h"
#include "tools/libpmix.h"
#include "tools/library_file.h"

enum {
    MAX_PROGRAMS = 16, /* A long list of executable files is data, and must not delay the job. */
    LIST_SECONDS = 10,
};

static char *executable_file(const char *path)
{
    struct stat status;
    bool runs = stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
    return runs ? realpath(path, NULL) : NULL;
}

char *find_program(const char *name, const char *folders)
{
    if (strchr(name, '/'))
        return executable_file(name);
    char *found = NULL;
    for (char *rest = strdupa(folders); rest && !found;) {
        char *path = text_format("%s/%s", strsep(&rest, ":"), name);
        found = executable_file(path);
        free(path);
    }
    return found;
}

static int list_libraries(const void *file)
{
    Dl_info linker;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number. */
    if (dladdr((void *)getauxval(AT_BASE), &linker))
        execl(linker.dli_fname, linker.dli_fname, "--list", file, NULL);
    return EXIT_FAILURE;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Returns the path in the next line of the form "NAME => PATH (ADDRESS)", or NULL at the end. */
static char *next_library(char **listing)
{
    while (*listing) {
        char *line = strsep(listing, "\n"), *arrow = strstr(line, " => ");
        char *address = arrow ? strstr(arrow, " (0x") : NULL;
        if (address) {
            *address = '\0';
            return arrow + strlen(" => ");
        }
    }
    return NULL;
}

static void note_library(struct library_file library, const char *word,
                         struct visible_pmix *visible)
{
    visible->ignores_user_folder |= !library.reads_user_folder;
    if (library.is_old) {
        visible->other_libpmix = true;
        visible->old_program = word;
    } else if (visible->old_program) {
        visible->new_after_old = true;
    } else {
        visible->new_before_old = true;
    }
}

static void inspect_libpmix(const char *library, const char *word, struct visible_pmix *visible)
{
    char *real = realpath(library, NULL), *own = locate_libpmix();
    visible->libpmix = text_format("%s", library);
    visible->other_libpmix |= real && own && strcmp(real, own) != 0;
    note_library(read_library_file(library), word, visible);
    free(real);
    free(own);
}

/* Open MPI 4 opens one of these, which either embeds PMIx or links a libpmix. */
static void find_open_mpi_components(char *libopen_pal, glob_t *components)
{
    char *pattern = text_format("%s/{openmpi,openmpi/lib/openmpi3}/mca_pmix_{pmix,ext}*.so",
                                dirname(libopen_pal));
    globfree(components);
    glob(pattern, GLOB_BRACE, NULL, components);
    free(pattern);
}

static void inspect_libraries(const char *file, const char *word, struct visible_pmix *visible,
                              glob_t *components)
{
    char *listing;
    child_record(list_libraries, file, LIST_SECONDS, &listing);
    for (char *rest = listing, *library; (library = next_library(&rest));) {
        const char *name = strrchr(library, '/') ? strrchr(library, '/') + 1 : library;
        if (starts_with(name, "libpmix"))
            inspect_libpmix(library, word, visible);
        else if (components && starts_with(name, "libopen-pal."))
            find_open_mpi_components(library, components);
    }
    free(listing);
}

static void inspect_program(const char *program, const char *word, struct visible_pmix *visible)
{
    glob_t components = {0};
    inspect_libraries(program, word, visible, &components);
    for (size_t i = 0; i < components.gl_pathc; i++) {
        struct library_file embedded = read_library_file(components.gl_pathv[i]);
        if (embedded.is_old)
            note_library(embedded, word, visible);
        else
            inspect_libraries(components.gl_pathv[i], word, visible, NULL);
    }
    globfree(&components);
}

struct visible_pmix command_line_inspect(char *const *words)
{
    struct visible_pmix visible = {0};
    /* mpirun and srun also look for a program in the working folder. */
    char *folders = text_format("%s:.", getenv("PATH") ?: "/usr/bin");
    for (unsigned count = 0; *words && count < MAX_PROGRAMS && !visible.old_launcher; words++) {
        char *program = find_program(*words, folders);
        if (program) {
            inspect_program(program, *words, &visible);
            visible.old_launcher =
                visible.old_program == *words && strcmp(basename(program), "orterun") == 0;
            count++;
        }
        free(program);
    }
    free(folders);
    return visible;
}

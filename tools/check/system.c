#include "tools/check/system.h"

#include <dlfcn.h>
#include <numa.h>
#include <numaif.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if HAVE_LIBURING
#include <liburing.h>
#endif

#include "common/text.h"
#include "tools/check/root.h"
#include "tools/child.h"
#include "tools/libpmix.h"
#include "tools/slurm.h"

#define REBUILD "Build shmstore against this libpmix (PKG_CONFIG_PATH picks its pmix.pc)"

enum {
    LOAD_SECONDS = 20
};

static void check_unversioned_name(struct check_result *result)
{
    const char *base = strrchr(result->libpmix, '/') + 1;
    char *link = text_format("%.*slibpmix.so", (int)(base - result->libpmix), result->libpmix);
    if (access(link, F_OK) != 0 && has_slurm_daemon())
        findings_add(
            &result->problems, "no-unversioned-libpmix",
            text_format("Slurm opens libpmix by its unversioned name, and %s is missing: "
                        "srun --mpi=pmix will not start, under any store.",
                        link),
            text_format("Install libpmix-dev on every node, or run: ln -s %s %s", base, link));
    free(link);
}

void check_libpmix(struct check_result *result)
{
    result->libpmix = locate_libpmix();
    if (result->libpmix)
        check_unversioned_name(result);
}

struct library {
    const char *file;
    const char *symbol; /* that it must have, or NULL */
};

static int try_loading(const void *argument)
{
    const struct library *library = argument;
    void *handle = dlopen(library->file, RTLD_NOW);
    if (handle && (!library->symbol || dlsym(handle, library->symbol)))
        return EXIT_SUCCESS;
    fputs(dlerror(), stdout);
    return EXIT_FAILURE;
}

/* A damaged file can crash the process that loads it. */
static bool check_loading(struct check_result *result, struct library library)
{
    if (!check_may_load(result, library.file))
        return false;
    char *error;
    int status = child_record(try_loading, &library, LOAD_SECONDS, &error);
    if (strstr(error, "undefined symbol") || strstr(error, "' not found (required by"))
        findings_add(&result->problems, "undefined-symbol",
                     text_format("The plugin does not fit the libraries here: %s.", error),
                     REBUILD ", on this system, and install it again.");
    else if (status != 0)
        findings_add(
            &result->problems, "plugin-unloadable",
            text_format("%s cannot be loaded: %s.", library.file,
                        *error ? error : text_format("the attempt %s", child_ending(status))),
            "Install the libraries that ldd reports as missing, or the plugin again.");
    free(error);
    return status == 0;
}

static bool check_build(struct check_result *result)
{
    const char *loader = result->location.plugin;
    char *build = build_of(loader, libpmix_in_use());
    if (access(build, F_OK) == 0) {
        result->build = build;
        return check_loading(result, (struct library){.file = build});
    }
    if (result->launcher != LAUNCHER_NONE) { /* a rank needs none */
        free(build);
        return true;
    }
    findings_add(&result->problems, "wrong-libpmix",
                 text_format("The libpmix in use is %s, but there is no build for it: %s: %m.",
                             libpmix_version(), build),
                 REBUILD " and add it with 'make install-build', or let LD_LIBRARY_PATH name a "
                         "libpmix that has a build.");
    free(build);
    return false;
}

static bool check_rank_side(struct check_result *result)
{
    char *file = beside_loader(result->location.plugin, RANK_SIDE_FILE);
    bool loads = check_loading(result, (struct library){.file = file});
    free(file);
    return loads;
}

/* Where it was never enabled, check tries what `shmstore run` would do, so this is just a note. */
static void report_search_path(struct check_result *result)
{
    const struct location *location = &result->location;
    const char *cause = text_format("libpmix does not find " PLUGIN_FILE ": it searches only %s.",
                                    location->search_path);
    if (!location->plugin) {
        findings_add(&result->problems, "plugin-not-on-path", cause,
                     text_format("Install shmstore on this node, since %s lacks the plugin too, "
                                 "and run 'shmstore enable'.",
                                 location->beside));
        return;
    }
    bool needed = result->launcher != LAUNCHER_NONE || result->was_enabled;
    findings_add(needed ? &result->problems : &result->notes, "plugin-not-on-path", cause,
                 CURE_ENABLE);
}

void check_plugin(struct check_result *result)
{
    if (!result->location.on_search_path)
        report_search_path(result);
    result->plugin_loads =
        result->location.plugin &&
        check_loading(result, (struct library){result->location.plugin, PLUGIN_SYMBOL}) &&
        check_build(result) && check_rank_side(result);
}

static const char *try_io_uring(void)
{
#if HAVE_LIBURING
    struct io_uring ring;
    int status = io_uring_queue_init(2, &ring, 0);
    if (status < 0)
        return text_format("unavailable: %s", strerror(-status));
    io_uring_queue_exit(&ring);
    return "available";
#else
    return "unavailable: shmstore was built without liburing";
#endif
}

void check_machine(struct check_result *result)
{
    result->numa_nodes = numa_available() < 0 ? 1 : (int)numa_bitmask_weight(numa_all_nodes_ptr);
    result->may_place_pages = mbind(NULL, 0, MPOL_DEFAULT, NULL, 0, 0) == 0;
    result->io_uring = try_io_uring();
}

/* The parts of the check that concern libpmix, the plugin's file and the machine. */
#include <dlfcn.h>
#include <liburing.h>
#include <numa.h>
#include <numaif.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/checkup.h"
#include "tools/child.h"
#include "tools/text.h"

#define REBUILD "Build shmstore against this libpmix (PKG_CONFIG_PATH picks its pmix.pc)"

enum {
    LOAD_SECONDS = 20
};

static bool has_slurm_daemon(void)
{
    char *folders = text_format("%s:/usr/sbin:/usr/local/sbin", getenv("PATH") ?: "");
    bool found = false;
    for (char *rest = folders; rest && !found;) {
        char *file = text_format("%s/slurmd", strsep(&rest, ":"));
        found = access(file, X_OK) == 0;
        free(file);
    }
    free(folders);
    return found;
}

static void check_unversioned_name(struct checkup *checkup)
{
    const char *base = strrchr(checkup->libpmix, '/') + 1;
    char *link = text_format("%.*slibpmix.so", (int)(base - checkup->libpmix), checkup->libpmix);
    if (access(link, F_OK) != 0 && has_slurm_daemon())
        findings_add(
            &checkup->problems, "no-unversioned-libpmix",
            text_format("Slurm opens libpmix by its unversioned name, and %s is missing: "
                        "srun --mpi=pmix will not start, under any store.",
                        link),
            text_format("Install libpmix-dev on every node, or run: ln -s %s %s", base, link));
    free(link);
}

bool check_libpmix(struct checkup *checkup)
{
    checkup->libpmix = locate_libpmix();
    if (checkup->libpmix)
        check_unversioned_name(checkup);
    const char *mismatch = libpmix_mismatch();
    if (!mismatch)
        return true;
    findings_add(&checkup->problems, "wrong-libpmix", mismatch,
                 REBUILD ", or let LD_LIBRARY_PATH name the one that it was built for.");
    return false;
}

/* libpmix binds lazily and keeps the loader's complaint to itself. */
static int try_loading(const void *file)
{
    void *plugin = dlopen(file, RTLD_NOW);
    if (plugin && dlsym(plugin, PLUGIN_SYMBOL))
        return EXIT_SUCCESS;
    fputs(dlerror(), stdout);
    return EXIT_FAILURE;
}

static void check_loading(struct checkup *checkup)
{
    char *said;
    int status = child_record(try_loading, checkup->location.plugin, LOAD_SECONDS, &said);
    checkup->plugin_loads = status == 0;
    if (strstr(said, "undefined symbol") || strstr(said, "' not found (required by"))
        findings_add(&checkup->problems, "undefined-symbol",
                     text_format("The plugin does not fit the libraries here: %s.", said),
                     REBUILD ", on this system, and install it again.");
    else if (status != 0)
        findings_add(&checkup->problems, "plugin-unloadable",
                     text_format("The plugin cannot be loaded: %s.",
                                 *said ? said : text_format("the loader %s", child_ending(status))),
                     "Install the libraries that ldd reports as missing, or the plugin again.");
    free(said);
}

/* Alone and not selected, check tries what `shmstore run` would do, so this is just a note. */
static void report_search_path(struct checkup *checkup)
{
    const struct location *location = &checkup->location;
    const char *cause = text_format("libpmix does not find " PLUGIN_FILE ": it searches only %s.",
                                    location->search_path);
    if (!location->plugin) {
        findings_add(&checkup->problems, "plugin-not-on-path", cause,
                     text_format("Install shmstore on this node: %s lacks the plugin too. If it is "
                                 "elsewhere, put its folder in " PATH_VARIABLE ".",
                                 location->beside));
        return;
    }
    bool needed = checkup->launcher != LAUNCHER_NONE || settings_name_shmstore();
    findings_add(needed ? &checkup->problems : &checkup->notes, "plugin-not-on-path", cause,
                 text_format("Start the launcher with 'shmstore run --', or set " PATH_VARIABLE
                             "=%s.",
                             location->beside));
}

void check_plugin(struct checkup *checkup)
{
    checkup->location = locate_plugin();
    if (!checkup->location.on_search_path)
        report_search_path(checkup);
    if (checkup->location.plugin)
        check_loading(checkup);
}

static const char *try_io_uring(void)
{
    struct io_uring ring;
    int result = io_uring_queue_init(2, &ring, 0);
    if (result < 0)
        return text_format("unavailable: %s", strerror(-result));
    io_uring_queue_exit(&ring);
    return "available";
}

void check_machine(struct checkup *checkup)
{
    checkup->numa_nodes = numa_available() < 0 ? 1 : (int)numa_bitmask_weight(numa_all_nodes_ptr);
    checkup->may_place_pages = mbind(NULL, 0, MPOL_DEFAULT, NULL, 0, 0) == 0;
    checkup->io_uring = try_io_uring();
}

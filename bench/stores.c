#include "bench/stores.h"

#include "src/include/pmix_config.h"

#include "src/client/pmix_client_ops.h"
#include "src/mca/base/pmix_base.h"
#include "src/mca/gds/base/base.h"

#include <libgen.h>
#include <pmix_server.h>
#include <sys/mman.h>

#include "adapter/names.h"
#include "bench/board.h"
#include "bench/host.h"
#include "bench/supervise.h"

bool stores_contain(const struct stores *stores, const char *name)
{
    for (size_t i = 0; i < stores->count; i++)
        if (strcmp(stores->names[i], name) == 0)
            return true;
    return false;
}

void stores_add(struct stores *stores, const char *name)
{
    if (stores->count < MAX_STORES && !stores_contain(stores, name))
        snprintf(stores->names[stores->count++], STORE_NAME_SIZE, "%s", name);
}

static bool find_plugin_in(const char *folder, const char *below, char plugin[PATH_MAX])
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s/" PLUGIN_FILE, folder, below);
    if (!realpath(path, plugin))
        *plugin = '\0';
    return *plugin;
}

/* libpmix keeps its search path as "pmix@FOLDER:FOLDER". */
static void find_plugin_on_search_path(char plugin[PATH_MAX])
{
    char *path = strdupa(pmix_mca_base_component_path);
    strsep(&path, "@");
    while (path && !find_plugin_in(strsep(&path, ":;"), ".", plugin))
        continue;
}

static void find_plugin_beside_program(char plugin[PATH_MAX])
{
    char program[PATH_MAX], path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return;
    const char *bin = dirname(program), *former = getenv(PATH_VARIABLE);
    if (!find_plugin_in(bin, "../lib/pmix", plugin))
        return;
    bool has_former = former && *former;
    snprintf(path, sizeof(path), "%s%s%s/../lib/pmix", has_former ? former : "",
             has_former ? ":" : "", bin);
    setenv(PATH_VARIABLE, path, true);
}

static void ask_server(const char *folder, const void *shared_stores)
{
    struct stores *stores = (struct stores *)shared_stores;
    /* An exclusion, so that a choice in the environment or a parameter file hides nothing. */
    setenv("PMIX_MCA_gds", "^" SHMSTORE, true);
    host_start_server(folder);

    pmix_gds_base_active_module_t *active;
    PMIX_LIST_FOREACH(active, &pmix_gds_globals.actives, pmix_gds_base_active_module_t)
        stores_add(stores, active->module->name);
    find_plugin_on_search_path(stores->plugin);
    PMIx_server_finalize();
}

bool stores_discover(struct stores *stores)
{
    struct stores *shared =
        mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        board_set_error("out of memory");
        return false;
    }
    supervise(ask_server, shared, "looking for stores");
    *stores = *shared;
    munmap(shared, sizeof(*shared));

    if (!*stores->plugin)
        find_plugin_beside_program(stores->plugin);
    if (*stores->plugin) {
        stores_add(stores, SHMSTORE_NO_DIRECT);
        stores_add(stores, SHMSTORE);
    }
    return !board->failed;
}

void store_select(const char *name)
{
    bool direct = strcmp(name, SHMSTORE_NO_DIRECT) != 0;
    const char *component = direct ? name : SHMSTORE;
    snprintf(board->component, sizeof(board->component), "%s", component);

    /* libpmix's own shared stores cannot run without hash. */
    bool alone = strcmp(component, SHMSTORE) == 0 || strcmp(component, "hash") == 0;
    char list[2 * STORE_NAME_SIZE];
    snprintf(list, sizeof(list), "%s%s", component, alone ? "" : ",hash");
    setenv("PMIX_MCA_gds", list, true);
    setenv("PMIX_MCA_gds_shmstore_direct_get", direct ? "1" : "0", true);
}

const char *store_in_use(void)
{
    pmix_gds_base_active_module_t *active;
    PMIX_LIST_FOREACH(active, &pmix_gds_globals.actives, pmix_gds_base_active_module_t)
        if (PMIX_GDS_CHECK_COMPONENT(pmix_client_globals.myserver, active->module->name))
            return active->module->name;
    return "unknown";
}

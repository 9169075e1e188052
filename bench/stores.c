#include "bench/stores.h"

#include "src/include/pmix_config.h"

#include "src/include/pmix_globals.h"
#include "src/mca/gds/base/base.h"

#include <pmix_server.h>
#include <sys/mman.h>

#include "bench/host.h"
#include "bench/run.h"
#include "bench/supervise.h"
#include "common/locate.h"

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

/* What the short-lived server finds out. */
struct discovery {
    struct stores stores;
    char search_path[4 * PATH_MAX]; /* empty if libpmix finds the plugin by itself */
};

static void find_plugin(struct discovery *discovery)
{
    struct location location = locate_plugin();
    if (!location.plugin || !realpath(location.plugin, discovery->stores.plugin)) {
        *discovery->stores.plugin = '\0';
    } else if (!location.on_search_path) {
        extend_search_path(location.beside);
        snprintf(discovery->search_path, sizeof(discovery->search_path), "%s",
                 getenv(PATH_VARIABLE));
    }
}

static void ask_server(const char *folder, const void *shared_discovery)
{
    struct discovery *discovery = (struct discovery *)shared_discovery;
    /* This is an exclusion, so that a choice in the environment or a file hides no store. */
    setenv("PMIX_MCA_gds", "^" SHMSTORE, true);
    host_start_server(folder, &(pmix_server_module_t){0});

    pmix_gds_base_active_module_t *active;
    PMIX_LIST_FOREACH(active, &pmix_gds_globals.actives, pmix_gds_base_active_module_t)
        stores_add(&discovery->stores, active->module->name);
    find_plugin(discovery);
    PMIx_server_finalize();
}

bool stores_discover(struct stores *stores)
{
    struct discovery *discovery =
        mmap(NULL, sizeof(*discovery), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (discovery == MAP_FAILED) {
        run_set_error("out of memory");
        return false;
    }
    supervise(ask_server, discovery, "looking for stores");
    *stores = discovery->stores;
    if (*discovery->search_path)
        setenv(PATH_VARIABLE, discovery->search_path, true);
    munmap(discovery, sizeof(*discovery));

    if (*stores->plugin) {
        stores_add(stores, SHMSTORE_NO_DIRECT);
        stores_add(stores, SHMSTORE);
    }
    return !run->failed;
}

void store_select(const char *name)
{
    bool direct = strcmp(name, SHMSTORE_NO_DIRECT) != 0;
    const char *component = direct ? name : SHMSTORE;
    snprintf(run->component, sizeof(run->component), "%s", component);

    /* libpmix's own shared stores cannot run without hash. */
    bool alone = strcmp(component, SHMSTORE) == 0 || strcmp(component, "hash") == 0;
    char list[2 * STORE_NAME_SIZE];
    snprintf(list, sizeof(list), "%s%s", component, alone ? "" : ",hash");
    setenv("PMIX_MCA_gds", list, true);
    setenv("PMIX_MCA_gds_shmstore_direct_get", direct ? "1" : "0", true);
    setenv("PMIX_MCA_gds_shmstore_log", "off", false); /* a simulated job is none of the site's */
}

const char *store_of_clients(void)
{
    pmix_namespace_t *job;
    PMIX_LIST_FOREACH(job, &pmix_globals.nspaces, pmix_namespace_t)
        if (job->nspace && strcmp(job->nspace, JOB_NSPACE) == 0 && job->compat.gds)
            return job->compat.gds->name;
    return "unknown";
}

void store_confirm(const char *store)
{
    if (strcmp(store, run->component) == 0)
        return;
    run->fell_back = true;
    fail("served by %s instead", store);
}

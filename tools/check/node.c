#include "tools/check/node.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "common/text.h"
#include "tools/check/installation.h"
#include "tools/check/parameters.h"
#include "tools/command_line.h"
#include "tools/enablements.h"
#include "tools/libpmix.h"
#include "tools/loader_placement.h"
#include "tools/settings.h"
#include "tools/slurm.h"

static const char *const switches[] = {"gds", ENABLE_PARAMETER};

static bool is_switch(const char *name)
{
    return strcmp(name, switches[0]) == 0 || strcmp(name, switches[1]) == 0;
}

void adopt_slurm_parameters(void)
{
    const struct parameter_file *file = slurm_parameters();
    for (size_t i = 0; i < file->count; i++) {
        char *name = text_format(VARIABLE_PREFIX "%s", file->settings[i].name);
        /* The user's own choice of stores must stay in sight: see check_masked_switches. */
        setenv(name, file->settings[i].value, !is_switch(file->settings[i].name));
        free(name);
    }
}

static bool lists_a_launcher(const struct enablements *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].has_launcher)
            return true;
    return false;
}

/* The list lacks a PMIx that another node, its owner or release 0.2.0 has enabled. */
static bool shows_traces_of_enable(const struct installation *pmix)
{
    struct setting_sources sources = site_sources(pmix);
    for (size_t i = 0; i < sources.count; i++) {
        /* `disable` answers the machine's file with a line in the one above it. */
        bool is_undone = i == SITE_FILE_OF_MACHINE &&
                         parameter_file_find(&sources.files[SITE_FILE_OF_PMIX], ENABLE_PARAMETER);
        if (file_enables(&sources.files[i]) && !is_undone)
            return true;
    }
    return has_placed_loader(pmix->plugin_folder);
}

static bool is_enabled_by_settings(void)
{
    char *user_folder = user_pmix_folder();
    char *plugins = user_folder ? text_format("%s/" USER_PLUGIN_FOLDER, user_folder) : NULL;
    bool has_own_loader = plugins && has_placed_loader(plugins);
    free(plugins);
    free(user_folder);
    return has_own_loader || names_shmstore(settings_find("gds").value) ||
           switch_is_on(settings_find(ENABLE_PARAMETER).value);
}

/* Returns whether the site has enabled the PMIx that this program has. */
static bool check_own_pmix(struct check_result *result, const struct enablements *list,
                           const char *own)
{
    struct installation pmix;
    bool is_listed = enablements_have(list, own);
    if (installation_query(own, &pmix) != NULL)
        return is_listed;
    /* A stack that was enabled for its ranks gains nothing without a launcher. */
    bool is_needed =
        list->count > 0 && !lists_a_launcher(list) && !file_enables(slurm_parameters());
    if (!is_listed && !shows_traces_of_enable(&pmix) && !is_needed)
        return false;
    /* A site that has not run `enable` may have put the loader on the search path. */
    bool has_path =
        !is_listed && !has_placed_loader(pmix.plugin_folder) && result->location.on_search_path;
    check_installation(result, &pmix, own, ROLE_OWN, has_path ? result->location.plugin : NULL);
    return true;
}

static void check_other_pmix(struct check_result *result, const char *where, bool has_launcher)
{
    struct installation pmix;
    const char *fault = installation_query(where, &pmix);
    if (!fault)
        check_installation(result, &pmix, where, has_launcher ? ROLE_LAUNCHER : ROLE_RANKS, NULL);
    else
        findings_add(
            has_launcher ? &result->problems : &result->notes, "pmix-gone",
            text_format("%s was enabled, but %s.", where, fault),
            text_format(
                "Enable the PMIx that has taken its place, and run 'shmstore disable --pmix %s'.",
                where));
}

/* Returns the libpmix of the mpirun on PATH, if that can have a build. */
static const char *find_mpirun_pmix(struct check_result *result)
{
    struct visible_pmix visible = command_line_inspect((char *[]){"mpirun", NULL});
    if (visible.libpmix && !visible.old_program)
        return visible.libpmix;
    if (visible.old_program)
        findings_add(&result->notes, "old-launcher",
                     "The mpirun on PATH has a PMIx that is too old for a server, so its jobs are "
                     "not served.",
                     "Start them with srun, or use a launcher with PMIx 4.2.2 or later.");
    return NULL;
}

static bool switches_off(const char *name, const struct setting *setting)
{
    if (!setting)
        return false;
    return strcmp(name, "gds") == 0 ? gds_leaves_out_shmstore(setting->value)
                                    : !switch_is_on(setting->value);
}

/* One process has one value of each, but srun's jobs and this user's mpirun each have their own. */
static void check_masked_switches(struct check_result *result, bool is_enabled_for_mpirun)
{
    for (size_t i = 0; i < sizeof(switches) / sizeof(*switches); i++) {
        const struct setting *setting = parameter_file_find(slurm_parameters(), switches[i]);
        if (setting && !switches_off(switches[i], setting) && is_enabled_for_mpirun)
            setting = sources_find(settings_sources(), switches[i]);
        if (switches_off(switches[i], setting))
            report_switched_off(result, setting);
    }
}

void check_node(struct check_result *result)
{
    struct enablements list = enablements_read();
    const char *own = libpmix_as_named();
    if (list.fault)
        findings_add(&result->problems, NO_LONGER_ENABLED,
                     text_format("%s cannot be read: %s.", list.path, list.fault),
                     "Remove it, and run 'shmstore enable' again for each PMIx.");
    bool is_own_enabled = check_own_pmix(result, &list, own);
    result->was_enabled = is_own_enabled || is_enabled_by_settings();
    if (result->was_enabled)
        check_masked_switches(result, is_own_enabled);

    const char *mpirun = is_own_enabled || list.count > 0 ? find_mpirun_pmix(result) : NULL;
    if (mpirun && !is_same_installation(mpirun, own))
        check_other_pmix(result, mpirun, true);
    else if (mpirun && !result->was_enabled)
        check_other_pmix(result, own, true);
    for (size_t i = 0; i < list.count; i++) {
        const struct enablement *item = &list.items[i];
        if (!is_same_installation(item->pmix, own) &&
            !(mpirun && is_same_installation(item->pmix, mpirun)))
            check_other_pmix(result, item->pmix, item->has_launcher);
    }
    free(list.items);
}

#include "tools/settings.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/selection.h"
#include "common/locate.h"
#include "common/site_files.h"
#include "common/text.h"
#include "plugin/parameters.h"
#include "tools/slurm.h"

static void add_file(struct setting_sources *sources, const char *path)
{
    sources->files = reallocarray(sources->files, sources->count + 1, sizeof(*sources->files));
    if (!sources->files)
        errx(EXIT_FAILURE, "out of memory");
    sources->files[sources->count++] = parameter_file_read(path);
}

static void add_site_files(struct setting_sources *sources, const char *sysconfdir)
{
    add_file(sources, text_format("%s/" SITE_FILE, sysconfdir));
    /* Where PMIx's folder is /etc, the two are one file. */
    bool is_same = strcmp(sysconfdir, machine_folder()) == 0;
    add_file(sources, is_same ? "" : text_format("%s/" SITE_FILE, machine_folder()));
}

struct setting_sources site_sources(const struct installation *pmix)
{
    struct setting_sources sources = {0};
    add_file(&sources, text_format("%s/" PMIX_OVERRIDE_FILE, pmix->sysconfdir));
    add_file(&sources, text_format("%s/" PMIX_PARAMETER_FILE, pmix->sysconfdir));
    add_site_files(&sources, pmix->sysconfdir);
    return sources;
}

const struct setting *sources_find(const struct setting_sources *sources, const char *name)
{
    const struct setting *setting = NULL;
    for (size_t i = 0; i < sources->count && !setting; i++)
        setting = parameter_file_find(&sources->files[i], name);
    return setting;
}

const struct setting_sources *settings_sources(void)
{
    static struct setting_sources sources;
    static char *paths;
    if (paths)
        return &sources;
    add_file(&sources, libpmix_parameter("mca_base_override_param_file") ?: "");
    paths = text_format("%s", libpmix_parameter("mca_base_param_files") ?: "");
    for (char *rest = paths; rest;)
        add_file(&sources, strsep(&rest, ","));
    add_site_files(&sources, own_sysconfdir());
    return &sources;
}

struct setting settings_find(const char *name)
{
    const struct setting_sources *sources = settings_sources();
    char *variable = text_format(VARIABLE_PREFIX "%s", name);
    const char *value = getenv(variable);
    free(variable);

    if (value && !parameter_file_find(&sources->files[0], name)) {
        const struct setting *slurms = parameter_file_find(slurm_parameters(), name);
        if (slurms && strcmp(slurms->value, value) == 0)
            return *slurms;
        return (struct setting){.name = name, .value = value, .place = IN_ENVIRONMENT};
    }
    const struct setting *setting = sources_find(sources, name);
    return setting ? *setting : (struct setting){.name = name, .value = ""};
}

bool switch_is_on(const char *value)
{
    bool on = false;
    parse_switch(value, &on);
    return on;
}

bool file_enables(const struct parameter_file *file)
{
    const struct setting *enable = parameter_file_find(file, ENABLE_PARAMETER),
                         *stores = parameter_file_find(file, "gds");
    return (enable && switch_is_on(enable->value)) || (stores && names_shmstore(stores->value));
}

bool gds_leaves_out_shmstore(const char *list)
{
    if (*list == '^')
        return names_shmstore(list + strspn(list, "^"));
    return *list && !names_shmstore(list);
}

bool settings_select_shmstore(void)
{
    const char *list = settings_find("gds").value;
    return names_shmstore(list) ||
           (!gds_leaves_out_shmstore(list) && switch_is_on(settings_find(ENABLE_PARAMETER).value));
}

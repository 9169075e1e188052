#include "tools/settings.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/selection.h"
#include "common/locate.h"
#include "common/text.h"
#include "plugin/parameters.h"

static void add_file(struct setting_sources *sources, const char *path)
{
    sources->files = reallocarray(sources->files, sources->count + 1, sizeof(*sources->files));
    if (!sources->files)
        errx(EXIT_FAILURE, "out of memory");
    sources->files[sources->count++] = parameter_file_read(path);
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
    return &sources;
}

struct setting settings_find(const char *name)
{
    const struct setting_sources *sources = settings_sources();
    char *variable = text_format(VARIABLE_PREFIX "%s", name);
    const char *value = getenv(variable);
    free(variable);

    const struct setting *setting = parameter_file_find(&sources->files[0], name);
    if (!setting && value)
        return (struct setting){.name = name, .value = value, .place = IN_ENVIRONMENT};
    for (size_t i = 1; i < sources->count && !setting; i++)
        setting = parameter_file_find(&sources->files[i], name);
    return setting ? *setting : (struct setting){.name = name, .value = ""};
}

bool switch_is_on(const char *value)
{
    bool on = false;
    parse_switch(value, &on);
    return on;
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

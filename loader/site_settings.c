#include "loader/site_settings.h"

#include <stdio.h>
#include <string.h>

#include "common/parameter_text.h"
#include "common/site_files.h"

struct search {
    const char *name, *text;
    bool found;
};

static void scan_file(const char *folder, const char *file, setting_fn visit, void *context)
{
    char path[PATH_MAX];
    size_t size;
    if (folder == NULL || snprintf(path, PATH_MAX, "%s/%s", folder, file) >= PATH_MAX)
        return;
    char *text = read_parameter_text(path, &size);
    if (text != NULL)
        scan_parameter_text(text, visit, context);
    free(text);
}

/* What comes later wins. */
static void scan_site_files(const char *sysconfdir, setting_fn visit, void *context)
{
    scan_file(machine_folder(), SITE_FILE, visit, context);
    scan_file(sysconfdir, SITE_FILE, visit, context);
}

static bool sets(const struct setting_span *setting, const char *name)
{
    char whole_name[64];
    snprintf(whole_name, sizeof(whole_name), SHMSTORE_PREFIX "%s", name);
    return is_name_of(setting->name, setting->name_end - setting->name, whole_name);
}

static void keep_value(const struct setting_span *setting, void *context)
{
    char **values = context;
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        if (sets(setting, parameters[i].name)) {
            free(values[i]);
            values[i] = strndup(setting->value, setting->end - setting->value);
        }
    }
}

void read_site_defaults(const char *sysconfdir, char *texts[PARAMETER_COUNT])
{
    static char *values[PARAMETER_COUNT];
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        free(values[i]);
        values[i] = NULL;
    }
    scan_site_files(sysconfdir, keep_value, values);
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        texts[i] = values[i] ?: (char *)parameters[i].default_text;
}

static void compare_value(const struct setting_span *setting, void *context)
{
    struct search *search = context;
    size_t length = setting->end - setting->value;
    search->found |= sets(setting, search->name) && strlen(search->text) == length &&
                     strncmp(search->text, setting->value, length) == 0;
}

bool is_site_setting(const char *sysconfdir, const char *name, const char *text)
{
    struct search search = {name, text, false};
    scan_site_files(sysconfdir, compare_value, &search);
    scan_file(sysconfdir, PMIX_PARAMETER_FILE, compare_value, &search);
    scan_file(sysconfdir, PMIX_OVERRIDE_FILE, compare_value, &search);
    return search.found;
}

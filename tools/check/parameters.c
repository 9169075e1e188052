#include "tools/check/parameters.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "common/parameter_text.h"
#include "common/site_files.h"
#include "common/text.h"
#include "plugin/parameters.h"
#include "tools/settings.h"

enum {
    NAME_COUNT = PARAMETER_COUNT + 2,
    MAX_NAME = 64,
    MAX_TYPOS = 2,
};

/* Letter case does not count. `known` is shorter than MAX_NAME. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t length = strlen(known), row[MAX_NAME];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differs = tolower((unsigned char)*typed) != tolower(known[j - 1]);
            size_t best = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

/* The plugin's parameters, then libpmix's two that a user of it types. */
static void spell(size_t index, const char *prefix, char name[MAX_NAME])
{
    if (index < PARAMETER_COUNT)
        snprintf(name, MAX_NAME, "%s" SHMSTORE_PREFIX "%s", prefix, parameters[index].name);
    else
        snprintf(name, MAX_NAME, "%s%s", prefix,
                 index == PARAMETER_COUNT ? "gds" : "mca_base_component_path");
}

static size_t find_nearest(const char *typed, const char *prefix, char nearest[MAX_NAME])
{
    size_t fewest = SIZE_MAX;
    for (size_t index = 0; index < NAME_COUNT; index++) {
        char name[MAX_NAME];
        spell(index, prefix, name);
        if (edit_distance(typed, name) < fewest) {
            fewest = edit_distance(typed, name);
            memcpy(nearest, name, MAX_NAME);
        }
    }
    return fewest;
}

/* `prefix` is what names start with in that `place`. */
static void check_name(struct check_result *result, const char *typed, const char *value,
                       const char *prefix, const char *place)
{
    char nearest[MAX_NAME], selector[MAX_NAME];
    size_t distance = find_nearest(typed, prefix, nearest);
    spell(PARAMETER_COUNT, prefix, selector);
    bool is_parameter = !*prefix || strcasestr(typed, "MCA_");
    bool meant_for_us = strcasestr(typed, "shmstore") && is_parameter;
    /* Other frameworks, and Open MPI's own search path, have names much like libpmix's two. */
    if (strcmp(nearest, selector) == 0)
        meant_for_us |= is_parameter && distance <= strlen("OMPI") && strcasestr(value, "shmstore");
    else if (strstr(nearest, SHMSTORE_PREFIX) || strncasecmp(typed, prefix, strlen(prefix)) == 0)
        meant_for_us |= distance <= MAX_TYPOS;
    if (meant_for_us && strcmp(typed, nearest) != 0)
        findings_add(&result->problems, "misspelt-parameter",
                     text_format("Nothing reads %s in %s.", typed, place),
                     text_format("The nearest name is %s.", nearest));
}

/* Only shmstore reads such a file, so every other name in it is a mistake. */
static void check_site_name(struct check_result *result, const struct setting *setting)
{
    char name[MAX_NAME];
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        spell(i, "", name);
        if (is_name_of(setting->name, strlen(setting->name), name))
            return;
    }
    char *whole =
        text_format("%s%s", strcasestr(setting->name, "gds") ? "" : SHMSTORE_PREFIX, setting->name);
    bool is_near = find_nearest(whole, "", name) <= MAX_TYPOS && strstr(name, SHMSTORE_PREFIX);
    findings_add(&result->problems, "misspelt-parameter",
                 text_format("Nothing reads %s in %s.", setting->name, setting->place),
                 is_near ? text_format("The nearest name is %s.", name)
                         : "That file takes only the names that start with " SHMSTORE_PREFIX ".");
    free(whole);
}

static void check_names(struct check_result *result)
{
    for (char **variable = environ; *variable; variable++) {
        size_t length = strcspn(*variable, "=");
        char *name = text_format("%.*s", (int)length, *variable);
        check_name(result, name, *variable + length, VARIABLE_PREFIX, IN_ENVIRONMENT);
        free(name);
    }
    const struct setting_sources *sources = settings_sources();
    for (size_t i = 0; i < sources->count; i++) {
        const struct parameter_file *file = &sources->files[i];
        bool is_site_file = strcmp(basename(file->path), SITE_FILE) == 0;
        for (size_t j = 0; j < file->count; j++) {
            if (is_site_file)
                check_site_name(result, &file->settings[j]);
            else
                check_name(result, file->settings[j].name, file->settings[j].value, "", file->path);
        }
    }
}

static void check_store_names(struct check_result *result)
{
    const char *stores = settings_find("gds").value;
    for (char *rest = strdupa(stores + (*stores == '^')); rest;) {
        const char *store = strsep(&rest, ",");
        if (strcmp(store, "shmstore") != 0 && edit_distance(store, "shmstore") <= MAX_TYPOS)
            findings_add(&result->problems, "misspelt-parameter",
                         text_format("The parameter gds names '%s', which is no store.", store),
                         "Write shmstore, in lower case and with no space.");
    }
}

/* A server hands the settings of its files on to its ranks, as variables. */
static bool is_only_in_environment(const char *name)
{
    struct setting setting = settings_find(name);
    const struct setting *in_file = sources_find(settings_sources(), name);
    return strcmp(setting.place, IN_ENVIRONMENT) == 0 &&
           !(in_file && strcmp(in_file->value, setting.value) == 0);
}

static void check_value(struct check_result *result, const struct parameter *parameter)
{
    char name[MAX_NAME];
    spell(parameter - parameters, "", name);
    const char *value = settings_find(name).value;
    struct settings settings = {.direct_get = true};
    if (!*value)
        return;
    if (!parameter->parse(value, &settings))
        findings_add(&result->problems, "bad-value",
                     text_format("%s is '%s', so the default, %s, is used.", name, value,
                                 parameter->default_text),
                     text_format("It must be %s.", parameter->expected));
    if (!settings.direct_get)
        findings_add(&result->notes, "direct-get-off",
                     text_format("%s is '%s', so every get goes through libpmix.", name, value),
                     "Remove that setting for the fastest gets.");
    if (parameter->for_server && result->launcher == LAUNCHER_SLURM &&
        is_only_in_environment(name) && strcmp(name, ENABLE_PARAMETER) != 0 &&
        strcmp(parameter->name, "quiet") != 0)
        findings_add(
            &result->notes, "server-parameter",
            text_format("%s is read by slurmstepd, which does not see your environment.", name),
            "Set it in /etc/" SITE_FILE ", or with PMIxEnv in mpi.conf.");
}

void report_switched_off(struct check_result *result, const struct setting *obstacle)
{
    struct findings *problems = &result->problems;
    if (findings_have(problems, SWITCHED_OFF) || findings_have(problems, NO_LONGER_ENABLED))
        return;
    if (obstacle->place)
        findings_add(problems, SWITCHED_OFF,
                     text_format("shmstore was enabled, but %s is '%s' in %s.", obstacle->name,
                                 obstacle->value, obstacle->place),
                     "Remove that setting.");
    else
        findings_add(problems, NO_LONGER_ENABLED,
                     "The loader is in place, but no setting switches shmstore on.", CURE_ENABLE);
}

/* Under a launcher, the job shows whether its server has shmstore switched on. */
static void check_selection(struct check_result *result)
{
    struct setting stores = settings_find("gds");
    if (result->launcher != LAUNCHER_NONE)
        return;
    struct setting obstacle =
        gds_leaves_out_shmstore(stores.value) ? stores : settings_find(ENABLE_PARAMETER);
    if (result->was_enabled && !settings_select_shmstore())
        report_switched_off(result, &obstacle);
    else if (gds_leaves_out_shmstore(stores.value))
        findings_add(&result->notes, "not-enabled",
                     text_format("gds is '%s' in %s, which leaves shmstore out.", stores.value,
                                 stores.place),
                     "Remove that setting, and run 'shmstore enable'.");
    else if (!settings_select_shmstore() && result->location.on_search_path)
        findings_add(&result->notes, "not-enabled", "No setting switches shmstore on for jobs.",
                     CURE_ENABLE);
    else if (names_shmstore(stores.value))
        findings_add(
            &result->notes, "named-in-gds",
            text_format(
                "gds is '%s' in %s, which can stop a PMIx that lacks shmstore, such as PMIx 3.",
                stores.value, stores.place),
            "Remove that setting, and run 'shmstore enable'.");
}

void check_parameters(struct check_result *result)
{
    check_names(result);
    check_store_names(result);
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        check_value(result, &parameters[i]);
    check_selection(result);
}

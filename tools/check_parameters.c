/* Finds settings that do not do what was meant. libpmix ignores a name that it does not know. */
#include "adapter/libpmix.h"

#include "src/mca/base/pmix_mca_base_vari.h"

#include <ctype.h>
#include <sys/param.h>

#include "adapter/selection.h"
#include "plugin/parameters.h"
#include "tools/checkup.h"
#include "tools/text.h"

#define VARIABLE_PREFIX "PMIX_MCA_"
#define OUR_PREFIX "gds_shmstore_"

enum {
    NAME_COUNT = PARAMETER_COUNT + 2,
    MAX_NAME = 64,
    MAX_SLIPS = 2,
};

/* What the parameter files say, as pmix_mca_base_var_file_value_t. */
static pmix_list_t *file_settings(void)
{
    static pmix_list_t *settings;
    if (settings)
        return settings;
    settings = PMIX_NEW(pmix_list_t);
    char *files = text_format("%s", libpmix_parameter("mca_base_param_files") ?: "");
    /* The first file wins. The names stay allocated: the list points to them. */
    for (char *comma; (comma = strrchr(files, ',')); *comma = '\0')
        pmix_mca_base_parse_paramfile(comma + 1, settings);
    pmix_mca_base_parse_paramfile(files, settings);
    return settings;
}

static const char *setting_of(const char *name)
{
    char variable[2 * MAX_NAME];
    snprintf(variable, sizeof(variable), VARIABLE_PREFIX "%s", name);
    if (getenv(variable))
        return getenv(variable);
    pmix_mca_base_var_file_value_t *setting;
    PMIX_LIST_FOREACH(setting, file_settings(), pmix_mca_base_var_file_value_t)
        if (strcmp(setting->mbvfv_var, name) == 0)
            return setting->mbvfv_value;
    return NULL;
}

bool settings_name_shmstore(void)
{
    return names_shmstore(setting_of("gds"));
}

/* The edit distance, whatever the case. `known` is shorter than MAX_NAME. */
static size_t slips(const char *typed, const char *known)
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
        snprintf(name, MAX_NAME, "%s" OUR_PREFIX "%s", prefix, parameters[index].name);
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
        if (slips(typed, name) < fewest) {
            fewest = slips(typed, name);
            memcpy(nearest, name, MAX_NAME);
        }
    }
    return fewest;
}

/* `prefix` is what names start with in that `place`. */
static void check_name(struct checkup *checkup, const char *typed, const char *value,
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
    else if (strstr(nearest, OUR_PREFIX) || strncasecmp(typed, prefix, strlen(prefix)) == 0)
        meant_for_us |= distance <= MAX_SLIPS;
    if (meant_for_us && strcmp(typed, nearest) != 0)
        findings_add(&checkup->problems, "misspelt-parameter",
                     text_format("Nothing reads %s in %s.", typed, place),
                     text_format("The nearest name is %s.", nearest));
}

static void check_names(struct checkup *checkup)
{
    for (char **variable = environ; *variable; variable++) {
        size_t length = strcspn(*variable, "=");
        char *name = text_format("%.*s", (int)length, *variable);
        check_name(checkup, name, *variable + length, VARIABLE_PREFIX, "the environment");
        free(name);
    }
    pmix_mca_base_var_file_value_t *setting;
    PMIX_LIST_FOREACH(setting, file_settings(), pmix_mca_base_var_file_value_t)
        check_name(checkup, setting->mbvfv_var, setting->mbvfv_value ?: "", "",
                   setting->mbvfv_file);
}

static void check_store_names(struct checkup *checkup)
{
    const char *stores = setting_of("gds");
    for (char *rest = stores ? strdupa(stores + (*stores == '^')) : NULL; rest;) {
        const char *store = strsep(&rest, ",");
        if (strcmp(store, "shmstore") != 0 && slips(store, "shmstore") <= MAX_SLIPS)
            findings_add(&checkup->problems, "misspelt-parameter",
                         text_format("The parameter gds names '%s', which is no store.", store),
                         "Write shmstore, in lower case and with no space.");
    }
}

static void check_value(struct checkup *checkup, const struct parameter *parameter)
{
    char name[MAX_NAME];
    spell(parameter - parameters, "", name);
    const char *value = setting_of(name);
    struct settings settings = {.direct_get = true};
    if (!value || !*value)
        return;
    if (!parameter->parse(value, &settings))
        findings_add(&checkup->problems, "bad-value",
                     text_format("%s is '%s', so the default, %s, is used.", name, value,
                                 parameter->fallback),
                     text_format("It must be %s.", parameter->expected));
    if (!settings.direct_get)
        findings_add(&checkup->notes, "direct-get-off",
                     text_format("%s is '%s', so every get goes through libpmix.", name, value),
                     "Remove that setting for the fastest gets.");
    if (parameter->for_server && checkup->launcher == LAUNCHER_SLURM)
        findings_add(
            &checkup->notes, "server-parameter",
            text_format("%s is read by slurmstepd, which does not see your environment.", name),
            "It counts if it comes from PMIxEnv in mpi.conf, or pmix-mca-params.conf.");
}

void check_parameters(struct checkup *checkup)
{
    check_names(checkup);
    check_store_names(checkup);
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        check_value(checkup, &parameters[i]);
}

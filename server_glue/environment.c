#include "server_glue/environment.h"

#include "adapter/names.h"
#include "adapter/selection.h"

static const char *value_in(char *const *environment, const char *name)
{
    const char *value = NULL;
    for (; environment != NULL && *environment != NULL && value == NULL; environment++)
        value = variable_value(*environment, name);
    return value;
}

/* Some hosts pass an empty list, and lay it over a copy of their own environment. */
static const char *inherited_value(char *const *environment, const char *name)
{
    return value_in(environment, name) ?: getenv(name);
}

/* The search path by which this server has found the loader would stop a rank on PMIx 3. */
static pmix_status_t make_path_safe_for_pmix3(char ***environment)
{
    pmix_status_t status;
    const char *path = inherited_value(*environment, RANK_PATH_VARIABLE);
    if (path != NULL) {
        PMIX_SETENV(status, PATH_VARIABLE, path, environment);
        return status;
    }
    path = inherited_value(*environment, PATH_VARIABLE);
    if (path == NULL || *path == '\0' || strstr(path, "_DEFAULT") != NULL)
        return PMIX_SUCCESS;
    char *safe_path;
    if (asprintf(&safe_path, "%s" PATH_ENDING_FOR_PMIX3, path) < 0)
        return PMIX_ERR_NOMEM;
    PMIX_SETENV(status, PATH_VARIABLE, safe_path, environment);
    free(safe_path);
    return status;
}

/* libpmix has just listed the server's stores, best first. That puts us first, and hash last. */
static pmix_status_t offer_stores(char ***environment, bool with_segments)
{
    const char *stores = value_in(*environment, OFFER_VARIABLE) ?: "hash";
    if (names_shmstore(stores))
        stores += strlen("shmstore,");
    char *offer;
    if (asprintf(&offer, "%s%s", stores, with_segments ? "," : "") < 0)
        return PMIX_ERR_NOMEM;
    pmix_status_t status;
    PMIX_SETENV(status, OFFER_VARIABLE, offer, environment);
    free(offer);
    return status;
}

pmix_status_t prepare_environment(char ***environment, const char *address, const struct job *job)
{
    pmix_status_t status = offer_stores(environment, address != NULL);
    if (status == PMIX_SUCCESS && address != NULL)
        PMIX_SETENV(status, ADDRESS_VARIABLE, address, environment);
    if (status == PMIX_SUCCESS && address != NULL)
        PMIX_SETENV(status, REGISTRATION_VARIABLE, obstacle_of_registration(job) ?: "direct",
                    environment);
    const char *selection = inherited_value(*environment, SELECTION_VARIABLE);
    if (status == PMIX_SUCCESS && names_shmstore(selection)) {
        struct exclusion exclusion = with_shmstore_and_hash(selection);
        PMIX_SETENV(status, SELECTION_VARIABLE, exclusion.text, environment);
    }
    return status == PMIX_SUCCESS ? make_path_safe_for_pmix3(environment) : status;
}

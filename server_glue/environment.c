#include "server_glue/environment.h"

#include "adapter/schema.h"
#include "adapter/selection.h"

/* A rank without the plugin fails if its PMIX_MCA_gds names it. This loads it where it is
 * installed, hash in any case, and no other store. */
#define ALL_BUT_OTHER_STORES "^ds12,ds21,shmem,shmem2,shmem3"

static const char *selection_in(char *const *environment)
{
    static const char prefix[] = "PMIX_MCA_gds=";
    for (; environment != NULL && *environment != NULL; environment++)
        if (strncmp(*environment, prefix, sizeof(prefix) - 1) == 0)
            return *environment + sizeof(prefix) - 1;
    return NULL;
}

pmix_status_t prepare_environment(char ***environment, const char *address)
{
    /* Some hosts pass an empty list, and lay it over a copy of their own environment. */
    const char *selection = selection_in(*environment);
    bool named = names_shmstore(selection != NULL ? selection : selection_in(environ));

    pmix_status_t status;
    PMIX_SETENV(status, "PMIX_GDS_MODULE", address != NULL ? "shmstore,hash" : "hash", environment);
    if (status == PMIX_SUCCESS && address != NULL)
        PMIX_SETENV(status, SCHEMA_ADDRESS_VARIABLE, address, environment);
    if (status == PMIX_SUCCESS && named)
        PMIX_SETENV(status, "PMIX_MCA_gds", ALL_BUT_OTHER_STORES, environment);
    return status;
}

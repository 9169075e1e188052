#include "loader/early_component.h"

#include <stdlib.h>
#include <string.h>

#include "adapter/names.h"
#include "adapter/selection.h"
#include "loader/component.h"

/* It leaves out no store, and nobody else writes it. */
#define ALL_STORES "^none-for-shmstore"

static int open_all_stores(void)
{
    const char *selection = getenv(SELECTION_VARIABLE), *offer = getenv(OFFER_VARIABLE);
    bool is_chosen = selection != NULL && (offer == NULL || strcmp(selection, offer) != 0);
    if (offered_address() == NULL || offer == NULL || is_chosen)
        return MCA_SUCCESS;
    int release = release_of_caller(__builtin_return_address(0));
    if (release >= OLDEST_RANK_RELEASE && release <= LAST_RELEASE_THAT_OPENS_ONLY_OFFERS)
        setenv(SELECTION_VARIABLE, ALL_STORES, true);
    return MCA_SUCCESS;
}

void restore_offered_stores(const struct caller *caller)
{
    if (strcmp(*caller->gds_selection ?: "", ALL_STORES) != 0)
        return;
    select_stores(caller, getenv(OFFER_VARIABLE) ?: "hash");
    unsetenv(SELECTION_VARIABLE);
}

/* Without a query function, it is never selected. */
__attribute__((visibility("default"))) struct mca_component mca_pcompress_shmstore_component = {
    .mca_version = {2, 1, 0},
    .project = "pmix",
    .framework = "pcompress",
    .name = "shmstore",
    .version = {SHMSTORE_MAJOR, SHMSTORE_MINOR, SHMSTORE_PATCH},
    .register_parameters = open_all_stores,
};

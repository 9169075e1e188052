#include "adapter/selection.h"

#include <stdlib.h>
#include <string.h>

#include "adapter/names.h"

static bool lists(const char *list, const char *name)
{
    while (list != NULL && *list != '\0') {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length + strspn(list + length, ",");
    }
    return false;
}

bool names_shmstore(const char *list)
{
    return list != NULL && *list != '^' && lists(list, "shmstore");
}

bool is_offer_of_shmstore(const char *list)
{
    return list != NULL && strcmp(list, OFFER_OF_SHMSTORE) == 0;
}

bool selects_hash(const char *list)
{
    if (list == NULL || *list == '\0')
        return true;
    return *list == '^' ? !lists(list + strspn(list, "^"), "hash") : lists(list, "hash");
}

bool started_as_rank(void)
{
    return getenv("PMIX_NAMESPACE") != NULL && getenv("PMIX_RANK") != NULL;
}

const char *offered_address(void)
{
    /* Every server sets the list, so an address without our offer is an outer job's. */
    return is_offer_of_shmstore(getenv("PMIX_GDS_MODULE")) ? getenv(ADDRESS_VARIABLE) : NULL;
}

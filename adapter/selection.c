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
    size_t length = list != NULL ? strlen(list) : 0, ending = strlen(OFFER_OF_SHMSTORE);
    return length >= ending && strcmp(list + length - ending, OFFER_OF_SHMSTORE) == 0;
}

bool selects_store(const char *list, const char *name)
{
    if (list == NULL || *list == '\0')
        return true;
    return *list == '^' ? !lists(list + strspn(list, "^"), name) : lists(list, name);
}

struct exclusion with_shmstore_and_hash(const char *list)
{
    static const char *const others[] = {"ds12", "ds21", "shmem", "shmem2", "shmem3"};
    struct exclusion exclusion = {""};
    char *end = exclusion.text;
    for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++)
        if (!selects_store(list, others[i]))
            end = stpcpy(stpcpy(end, end == exclusion.text ? "^" : ","), others[i]);
    return exclusion;
}

const char *variable_value(const char *variable, const char *name)
{
    size_t length = strlen(name);
    return strncmp(variable, name, length) == 0 && variable[length] == '=' ? variable + length + 1
                                                                           : NULL;
}

bool started_as_rank(void)
{
    return getenv("PMIX_NAMESPACE") != NULL && getenv("PMIX_RANK") != NULL;
}

const char *offered_address(void)
{
    /* Every server sets the list, so an address without our offer is an outer job's. */
    return is_offer_of_shmstore(getenv(OFFER_VARIABLE)) ? getenv(ADDRESS_VARIABLE) : NULL;
}

const char *registration_obstacle(void)
{
    const char *text = offered_address() != NULL ? getenv(REGISTRATION_VARIABLE) : NULL;
    return text != NULL && strcmp(text, "direct") != 0 ? text : NULL;
}

#include "adapter/selection.h"

#include "adapter/schema.h"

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

bool asks_for_shmstore(const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (PMIX_CHECK_KEY(&info[i], PMIX_GDS_MODULE))
            return names_shmstore(info[i].value.data.string);
    return false;
}

const char *offered_address(void)
{
    /* Every server sets the list, so an address without our name in it is an outer job's. */
    return names_shmstore(getenv("PMIX_GDS_MODULE")) ? getenv(SCHEMA_ADDRESS_VARIABLE) : NULL;
}

/* PMIX_MCA_gds, wherever it was set. */
static const char *selection(void)
{
    const char *const *value = NULL;
    int index = pmix_mca_base_var_find("pmix", "gds", NULL, NULL);
    if (index < 0 || pmix_mca_base_var_get_value(index, &value, NULL, NULL) != PMIX_SUCCESS)
        return NULL;
    return value != NULL ? *value : NULL;
}

bool shmstore_is_selected(void)
{
    return names_shmstore(selection()) || names_shmstore(getenv("PMIX_GDS_MODULE"));
}

bool hash_is_selected(void)
{
    const char *list = selection();
    if (list == NULL || *list == '\0')
        return true;
    return *list == '^' ? !lists(list + strspn(list, "^"), "hash") : lists(list, "hash");
}

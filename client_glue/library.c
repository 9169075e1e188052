/* libshmstore.so: checks the arguments, and calls the plugin if libpmix has loaded it. */
#include <dlfcn.h>
#include <string.h>

#include "adapter/names.h"
#include "client_glue/views.h"

#define PUBLIC __attribute__((visibility("default")))

enum {
    MAX_KEY_LENGTH = 511 /* PMIX_MAX_KEYLEN */
};

static const struct view_functions *functions_at(const void *address)
{
    return *(const struct view_functions *const *)address;
}

PUBLIC shmstore_status shmstore_open(const char *nspace, const char *key, shmstore_handle **handle)
{
    if (handle == NULL)
        return SHMSTORE_INVALID;
    *handle = NULL;
    if (key == NULL || *key == '\0' || strnlen(key, MAX_KEY_LENGTH + 1) > MAX_KEY_LENGTH)
        return SHMSTORE_INVALID;

    void *plugin = dlopen(PLUGIN_FILE, RTLD_LAZY | RTLD_NOLOAD);
    if (plugin == NULL) {
        dlerror(); /* it is no error of the caller's */
        return SHMSTORE_INACTIVE;
    }
    const char *symbol = dlsym(plugin, PLUGIN_SYMBOL);
    dlclose(plugin); /* it is never unloaded */
    if (symbol == NULL)
        return SHMSTORE_INACTIVE;
    return functions_at(symbol + VIEW_FUNCTIONS_OFFSET)->open(nspace, key, handle);
}

PUBLIC shmstore_status shmstore_view(shmstore_handle *handle, uint32_t rank, shmstore_bytes *view)
{
    if (handle != NULL && view != NULL)
        return functions_at(handle)->view(handle, rank, view);
    if (view != NULL)
        *view = (shmstore_bytes){NULL, 0};
    return SHMSTORE_INVALID;
}

PUBLIC shmstore_status shmstore_view_range(shmstore_handle *handle, uint32_t first, uint32_t count,
                                           shmstore_bytes *views)
{
    if (handle == NULL || (views == NULL && count != 0) ||
        (uint64_t)first + count > (uint64_t)UINT32_MAX + 1)
        return SHMSTORE_INVALID;
    return functions_at(handle)->view_range(handle, first, count, views);
}

PUBLIC void shmstore_release(shmstore_handle *handle)
{
    if (handle != NULL)
        functions_at(handle)->release(handle);
}

PUBLIC const char *shmstore_status_text(shmstore_status status)
{
    switch (status) {
    case SHMSTORE_OK:
        return "success";
    case SHMSTORE_INACTIVE:
        return "shmstore does not serve this process or namespace";
    case SHMSTORE_NOT_FOUND:
        return "this node does not have the value";
    case SHMSTORE_NOT_BYTES:
        return "the value is neither a byte object nor a string";
    case SHMSTORE_INVALID:
        return "invalid argument";
    case SHMSTORE_NO_MEMORY:
        return "out of memory";
    }
    return "unknown status";
}

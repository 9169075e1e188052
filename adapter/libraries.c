#include "adapter/libraries.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <link.h>
#include <pmix.h>

/* It also looks in the libraries that this one needs. */
static void *symbol_in(const char *library, const char *name)
{
    void *handle = library != NULL ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle == NULL)
        return NULL;
    void *symbol = dlsym(handle, name);
    dlclose(handle);
    return symbol;
}

static const char *library_at(const void *address)
{
    Dl_info object;
    return dladdr(address, &object) != 0 ? object.dli_fname : NULL;
}

const char *hwloc_library(void)
{
    void *load = symbol_in(library_at(PMIx_Get_version()), "hwloc_topology_load");
    return load == (void *)hwloc_topology_load ? library_at(load) : NULL;
}

static int find_open_pal(struct dl_phdr_info *object, size_t size, void *found)
{
    (void)size;
    if (strstr(object->dlpi_name, "libopen-pal") == NULL)
        return 0;
    *(const char **)found = object->dlpi_name;
    return 1;
}

bool open_mpi_has_topology_file(void)
{
    const char *library = NULL;
    dl_iterate_phdr(find_open_pal, (void *)&library);
    char *const *file = symbol_in(library, "opal_hwloc_base_topo_file");
    return file != NULL && *file != NULL;
}

#include "adapter/libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <pmix.h>

#include "adapter/hwloc.h"

int pmix_mca_base_var_find(const char *project, const char *framework, const char *component,
                           const char *name);
int pmix_mca_base_var_get_value(int index, void *storage, void *source, const char **file);

/* It also looks in the libraries that this one needs. */
static void *symbol_in(const char *library, const char *name)
{
    void *handle = library != NULL ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle == NULL)
        return NULL;
    void *symbol = dlsym(handle, name);
    dlclose(handle);
    dlerror(); /* a missing symbol is no error of the program's */
    return symbol;
}

static const char *library_at(const void *address)
{
    Dl_info object;
    return dladdr(address, &object) != 0 ? object.dli_fname : NULL;
}

/* The text lies in libpmix. A function's address may be that of a stub in the program. */
static const char *libpmix_file(void)
{
    static const char *file;
    if (file == NULL)
        file = library_at(PMIx_Get_version());
    return file;
}

bool libpmix_reaches(const char *name)
{
    return symbol_in(libpmix_file(), name) != NULL;
}

void *symbol_for_libpmix(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    dlerror(); /* a missing symbol is no error of the program's */
    return symbol;
}

size_t symbol_size(const void *address)
{
    Dl_info object;
    const ElfW(Sym) *symbol = NULL;
    dladdr1(address, &object, (void **)&symbol, RTLD_DL_SYMENT);
    return symbol != NULL && object.dli_saddr == address ? symbol->st_size : 0;
}

const char *hwloc_library(void)
{
    void *load = symbol_in(libpmix_file(), "hwloc_topology_load");
    return load != NULL && load == (void *)hwloc_topology_load ? library_at(load) : NULL;
}

bool libpmix_has_topology_file(void)
{
    char *const *file = NULL;
    int index = pmix_mca_base_var_find("pmix", "pmix", "hwloc", "topo_file");
    return index >= 0 && pmix_mca_base_var_get_value(index, &file, NULL, NULL) == PMIX_SUCCESS &&
           file != NULL && *file != NULL;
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

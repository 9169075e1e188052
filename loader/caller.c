#include "loader/caller.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/names.h"

static bool lies_in(const struct caller *caller, const void *address)
{
    Dl_info object;
    return address != NULL && dladdr(address, &object) != 0 && object.dli_fbase == caller->base;
}

/* dlsym also searches an object's dependencies, where another libpmix may be. */
static void *own_function(const struct caller *caller, void *handle, const char *name)
{
    void *function = dlsym(handle, name);
    return lies_in(caller, function) ? function : NULL;
}

static bool read_release(struct caller *caller, void *handle)
{
    const char *(*get_version)(void) = own_function(caller, handle, "PMIx_Get_version");
    struct mca_version *release = &caller->release;
    /* The text is like "OpenPMIx 4.2.2rc2 (PMIx Standard: 4.2, ...)". */
    return get_version != NULL &&
           sscanf(get_version(), "%*[^0-9]%3d.%2d.%2d", &release->major, &release->minor,
                  &release->release) == 3 &&
           (release->major * 100 + release->minor) * 100 + release->release >= OLDEST_RELEASE;
}

static bool find_selection(struct caller *caller, void *handle)
{
    int (*find)(const char *, const char *, const char *, const char *) =
        own_function(caller, handle, "pmix_mca_base_var_find");
    int (*get_storage)(int, void *, void *, void *) =
        own_function(caller, handle, "pmix_mca_base_var_get_value");
    int index = find != NULL && get_storage != NULL ? find("pmix", "gds", NULL, NULL) : -1;
    return index >= 0 && get_storage(index, &caller->gds_selection, NULL, NULL) == MCA_SUCCESS &&
           caller->gds_selection != NULL;
}

/* A program that refers to one of libpmix's variables holds the instance that libpmix uses. */
static void *find_variable(void *handle, const char *name)
{
    void *program = dlopen(NULL, RTLD_LAZY),
         *global = program != NULL ? dlsym(program, name) : NULL;
    return global != NULL ? global : dlsym(handle, name);
}

bool identify_caller(const void *address, struct caller *caller)
{
    Dl_info object;
    struct link_map *map;
    if (dladdr1(address, &object, (void **)&map, RTLD_DL_LINKMAP) == 0)
        return false;
    *caller = (struct caller){object.dli_fbase, .file = *map->l_name != '\0' ? map->l_name : NULL};
    void *handle = dlopen(caller->file, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        return false;
    caller->gds_framework = find_variable(handle, "pmix_gds_base_framework");
    caller->register_string = own_function(caller, handle, "pmix_mca_base_component_var_register");
    caller->find_components = own_function(caller, handle, "pmix_mca_base_component_find");
    bool usable = caller->gds_framework != NULL && caller->register_string != NULL &&
                  caller->find_components != NULL && read_release(caller, handle) &&
                  find_selection(caller, handle);
    dlclose(handle);
    dlerror(); /* a missing symbol is no error of the program's */
    return usable;
}

bool expose_caller(const struct caller *caller)
{
    /* The handle stays open, because the build is never unloaded either. */
    return dlopen(caller->file, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) != NULL &&
           lies_in(caller, dlsym(RTLD_DEFAULT, "pmix_mca_base_component_find"));
}

void select_stores(const struct caller *caller, const char *list)
{
    char *copy = strdup(list); /* libpmix frees it */
    if (copy != NULL) {
        free(*caller->gds_selection);
        *caller->gds_selection = copy;
    }
}

void add_hash(const struct caller *caller)
{
    char *selection = *caller->gds_selection;
    *caller->gds_selection = "hash";
    caller->find_components(NULL, caller->gds_framework, false, true);
    *caller->gds_selection = selection;
}

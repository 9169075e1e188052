#include "loader/caller.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* How the older releases are told of a parameter that every user may see, and none may change
 * later. */
enum {
    INFO_LEVEL_USER = 0,
    SCOPE_READ_ONLY = 1,
};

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
    caller->release = parse_release(get_version != NULL ? get_version() : "");
    return caller->release.number >= OLDEST_RANK_RELEASE;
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
    char *const *folders = find_variable(handle, "pmix_pinstall_dirs");
    caller->sysconfdir = folders != NULL ? folders[SYSCONFDIR_AMONG_FOLDERS] : NULL;
    caller->register_variable =
        own_function(caller, handle, "pmix_mca_base_component_var_register");
    caller->find_components = own_function(caller, handle, "pmix_mca_base_component_find");
    bool usable = caller->gds_framework != NULL && caller->register_variable != NULL &&
                  caller->find_components != NULL && read_release(caller, handle) &&
                  find_selection(caller, handle);
    dlclose(handle);
    dlerror(); /* a missing symbol is no error of the program's */
    return usable;
}

int release_of_caller(const void *address)
{
    struct caller caller = {0};
    identify_caller(address, &caller);
    return caller.release.number;
}

bool expose_caller(const struct caller *caller)
{
    /* The handle stays open, because the side is never unloaded either. */
    return dlopen(caller->file, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) != NULL &&
           lies_in(caller, dlsym(RTLD_DEFAULT, "pmix_mca_base_component_find"));
}

void register_string(const struct caller *caller, const struct mca_component *component,
                     const char *name, const char *help, char **storage)
{
    int (*with_five)(const void *, const char *, const char *, int, void *) =
        caller->register_variable;
    int (*with_ten)(const void *, const char *, const char *, int, void *, int, int, int, int,
                    void *) = caller->register_variable;
    if (caller->release.number >= FIRST_RELEASE_WITH_PROJECTS)
        with_five(component, name, help, MCA_TYPE_STRING, storage);
    else
        with_ten(component, name, help, MCA_TYPE_STRING, NULL, 0, 0, INFO_LEVEL_USER,
                 SCOPE_READ_ONLY, storage);
}

struct mca_version gds_interface(const struct caller *caller)
{
    if (caller->release.number < FIRST_RELEASE_WITH_FRAMEWORK_VERSION)
        return (struct mca_version){1, 0, 0};
    const int *numbers = (const int *)((const char *)caller->gds_framework + FRAMEWORK_VERSION);
    return (struct mca_version){numbers[0], numbers[1], 0};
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

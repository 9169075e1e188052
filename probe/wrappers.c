#include "probe/wrappers.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A profiler's MPI_Init calls PMPI_Init, which calls PMIx_Init. */
static atomic_uint depth;

static bool is_in_this_library(const void *address)
{
    Dl_info own, other;
    return dladdr(&depth, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

/* An interpreter opens its MPI privately, and then only the caller's own scope has it. */
static void *find_in_scope_of(const void *caller, const char *name)
{
    Dl_info object;
    void *scope =
        dladdr(caller, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!scope)
        return NULL;
    void *found = dlsym(scope, name);
    dlclose(scope);
    return is_in_this_library(found) ? NULL : found;
}

void *wrapper_enter(const char *name, const void *caller)
{
    depth++;
    void *next = dlsym(RTLD_NEXT, name) ?: find_in_scope_of(caller, name);
    if (!next)
        warnx("shmstore's preloaded library cannot find the program's %s", name);
    return next;
}

int wrapper_leave(enum init_call call, int status)
{
    static atomic_bool has_ended[INIT_CALLS];
    bool is_outermost = atomic_fetch_sub(&depth, 1) == 1;
    if (!is_outermost || status != 0)
        return status;
    int error = errno;
    if (!atomic_exchange(&has_ended[call], true))
        init_has_ended(call);
    errno = error;
    return status;
}

/* The Fortran bindings call the names with a P. */
WRAP(CALL_MPI_INIT, MPI_Init, (int *argc, char ***argv), (argc, argv))
WRAP(CALL_MPI_INIT, PMPI_Init, (int *argc, char ***argv), (argc, argv))
WRAP(CALL_MPI_INIT, MPI_Init_thread, (int *argc, char ***argv, int wanted, int *given),
     (argc, argv, wanted, given))
WRAP(CALL_MPI_INIT, PMPI_Init_thread, (int *argc, char ***argv, int wanted, int *given),
     (argc, argv, wanted, given))

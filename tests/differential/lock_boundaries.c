/* A library for LD_PRELOAD. It calls the program's at_lock_boundary just before the plugin takes
 * its mutex and just after it releases it, which is where another process can overtake it. */
#include "tests/differential/lock_boundaries.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#pragma weak at_lock_boundary

typedef int mutex_function(pthread_mutex_t *mutex);

/* The mutex is remembered, since an unlock that is a tail call does not return into the plugin.
 * It may be recursive, and then only the outermost pair of calls is a boundary. */
static _Thread_local pthread_mutex_t *held;
static _Thread_local unsigned depth;

static bool is_in_plugin(void *code)
{
    struct dl_find_object object;
    if (_dl_find_object(code, &object) != 0)
        return false;
    const char *path = object.dlfo_link_map->l_name;
    return strstr(path, "/shmstore/rank.so");
}

__attribute__((visibility("default"))) int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    static mutex_function *_Atomic lock;
    if (!lock)
        lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    if (at_lock_boundary && !held && is_in_plugin(__builtin_return_address(0))) {
        held = mutex;
        at_lock_boundary();
    }
    depth += mutex == held;
    return lock(mutex);
}

__attribute__((visibility("default"))) int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    static mutex_function *_Atomic unlock;
    if (!unlock)
        unlock = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    int error = unlock(mutex);
    if (mutex == held && --depth == 0) {
        at_lock_boundary();
        held = NULL;
    }
    return error;
}

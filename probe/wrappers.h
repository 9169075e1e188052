/* Wrappers for a library that is preloaded into the user's program. They need no header of MPI or
 * PMIx, so they suit every implementation. wrappers.c has those for MPI. */
#ifndef PROBE_WRAPPERS_H
#define PROBE_WRAPPERS_H

#include "probe/protocol.h"

/* The library defines this. It is called at most once for each kind of call, when one has succeeded
 * that was not made from within another. */
void init_has_ended(enum init_call call);

/* Returns the wrapped function, or NULL after a message. */
void *wrapper_enter(const char *name, const void *caller);
int wrapper_leave(enum init_call call, int status);

#define WRAP(call, name, parameters, arguments)                                                    \
    __attribute__((visibility("default"))) int name parameters                                     \
    {                                                                                              \
        __typeof__(name) *next = wrapper_enter(#name, __builtin_return_address(0));                \
        return wrapper_leave(call, next ? next arguments : -1);                                    \
    }

#endif

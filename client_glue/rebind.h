/* Sends a process's calls of one library function to a replacement. */
#ifndef CLIENT_GLUE_REBIND_H
#define CLIENT_GLUE_REBIND_H

#include "dstore/error.h"

/* `inside` is any address in the library. *original is set before the first call is diverted.
 * A call that the loader would bind elsewhere, to a profiler for one, is left alone. */
bool rebind(const char *name, const void *inside, void *replacement, void **original,
            struct ds_error *error);

#endif

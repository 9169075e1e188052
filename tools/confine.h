/* Prepares a child process for input or code that any local user may have supplied. */
#ifndef TOOLS_CONFINE_H
#define TOOLS_CONFINE_H

#include <stdbool.h>
#include <sys/types.h>

enum {
    NOBODY = 65534 /* as a user, and as a group */
};

/* For good. That user can neither trace this process, nor type into our terminal through it. */
bool become_user(uid_t user);

/* Closes all but the output, starts libpmix, limits processor time and memory and, as root, becomes
 * `server_user` for good. Returns why libpmix must not be given packed values, or NULL. */
const char *confine_for_decoding(uid_t server_user);

#endif

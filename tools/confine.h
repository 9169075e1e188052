/* Prepares a child process to decode a segment that any local user may have forged. */
#ifndef TOOLS_CONFINE_H
#define TOOLS_CONFINE_H

#include <stdbool.h>
#include <sys/types.h>

/* Closes all but the output, starts libpmix, limits processor time and memory and, as root, becomes
 * `server_user` for good. Returns why libpmix must not be given packed values, or NULL. */
const char *confine_for_decoding(uid_t server_user);

#endif

/*
 * Puts the loader into a folder that libpmix searches, and takes it out again.
 *
 * The folder gets a copy of the loader, and the place where that copy looks for its sides gets a
 * link to them. A link to the loader itself would dangle once shmstore's prefix is removed or
 * unmounted. libpmix stops reading a folder at such a link, and cannot start if it misses a plugin
 * of its own.
 */
#ifndef TOOLS_LOADER_PLACEMENT_H
#define TOOLS_LOADER_PLACEMENT_H

#include <stdbool.h>

#include "common/trust.h"

/* Whether the loader or the link would be in an untrusted user's hands once they are placed. */
bool distrusts_places(const char *folder, uid_t pmix_owner, struct distrust *distrust);

/* Both say what they change, return whether they changed anything, and end the program with a
 * message if they fail. `loader` is the real path of the installed loader. */
bool place_loader(const char *folder, const char *loader, bool has_old_name);

/* A loader that a package or `make install` has put there stays. */
bool remove_loader(const char *folder);

/* Whether place_loader has been at work there. */
bool has_placed_loader(const char *folder);

/* Whether the folder has a loader that remove_loader would leave. */
bool has_packaged_loader(const char *folder);

bool has_old_loader(const char *folder);

#endif

/* `shmstore disable --all`, which a package runs before it is removed. */
#ifndef TOOLS_DISABLE_ALL_H
#define TOOLS_DISABLE_ALL_H

#include "tools/commands.h"

/* A PMIx that another installation of shmstore serves is left alone. */
int disable_all(const struct invocation *invocation);

#endif

/* The variables by which the programs that this one starts find shmstore and use it. */
#ifndef TOOLS_LAUNCHER_ENVIRONMENT_H
#define TOOLS_LAUNCHER_ENVIRONMENT_H

#include "common/locate.h"

/* After locate_plugin: has a server use shmstore if it finds the loader. No PMIx minds these. */
void select_shmstore(void);

/* Puts the loader's folder on the search path. Returns why that cannot be done, or NULL. */
const char *add_loader_to_path(const struct location *location);

#endif

/* The variables by which the programs that this one starts find shmstore and use it. */
#ifndef TOOLS_LAUNCHER_ENVIRONMENT_H
#define TOOLS_LAUNCHER_ENVIRONMENT_H

#include "common/locate.h"

/* After locate_plugin: has a server use shmstore if it finds the loader. No PMIx minds these. */
void select_shmstore(void);

/* Says why the loader beside this program cannot be put on a search path, or returns NULL. */
const char *path_obstacle(const struct location *location);

/* A release before FIRST_RELEASE_WITH_PROJECTS finds the loader too, but warns of this path. */
void offer_loader_to_any_pmix(const struct location *location);

/* Sets the variable to a search path for those releases, of which all later ones would warn. */
void offer_loader_to_old_pmix(const char *variable, bool reads_user_folder);

/* Sets what that command's launcher and ranks need of all this. Returns false after a message. */
bool switch_on_for_command(const struct location *location, char *const *command);

#endif

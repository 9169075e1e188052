/* An installation of PMIx, and the places where its libpmix looks for plugins and parameters. */
#ifndef TOOLS_INSTALLATION_H
#define TOOLS_INSTALLATION_H

#include <stdbool.h>

struct installation {
    const char *libpmix;
    int release; /* as adapter/release.h numbers them */
    const char *plugin_folder;
    const char *parameter_file;
    const char *override_file; /* its parameters outrank the environment's */
    bool reads_user_folder;
};

/* `where` is a prefix, a library folder or a libpmix, also of Open MPI; NULL is the libpmix that
 * this program has loaded. The program ends with a message if there is no PMIx that could load
 * shmstore. */
struct installation installation_find(const char *where);

/* Returns ~/.pmix, which installations read too, or NULL if there is no home folder. */
char *user_pmix_folder(void);

#define USER_PLUGIN_FOLDER "components"
#define USER_PARAMETER_FILE "mca-params.conf"

#endif

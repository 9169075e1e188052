/* An installation of PMIx, and the places where its libpmix looks for plugins and parameters. */
#ifndef TOOLS_INSTALLATION_H
#define TOOLS_INSTALLATION_H

#include <stdbool.h>

struct installation {
    const char *libpmix;
    int release; /* as adapter/release.h numbers them */
    const char *plugin_folder;
    const char *sysconfdir;
    bool reads_user_folder;
};

/* `where` is a prefix, a library folder or a libpmix, also of Open MPI; NULL is the libpmix that
 * this program has loaded. The program ends with a message if there is no PMIx that could load
 * shmstore. */
struct installation installation_find(const char *where);

/* The same in a child process, which does not run a user's library as root. Returns why that has
 * failed, or NULL. It does not fill in reads_user_folder. */
const char *installation_query(const char *where, struct installation *installation);

/* For a child of root's that is about to load that library: unless root may rely on it, the child
 * becomes its owner, or else nobody. */
void become_owner_of(const char *where);

bool installation_exists(const char *where);

/* Whether two values of `where` are the same, or lead to the same library. */
bool is_same_installation(const char *one, const char *other);

/* Of the libpmix that this program has, once that has read its parameters. */
const char *own_sysconfdir(void);

/* Returns ~/.pmix, which installations read too, or NULL if there is no home folder. */
char *user_pmix_folder(void);

#define USER_PLUGIN_FOLDER "components"
#define USER_PARAMETER_FILE "mca-params.conf"

#endif

/* An installation of PMIx, and the places where its libpmix looks for plugins and parameters. */
#ifndef TOOLS_INSTALLATION_H
#define TOOLS_INSTALLATION_H

struct installation {
    const char *libpmix;
    const char *release; /* as in "4.2.2" */
    const char *plugin_folder;
    const char *parameter_file;
    const char *override_file; /* its parameters outrank the environment's */
};

/* `where` is a prefix, a library folder or a libpmix; NULL is the libpmix that this program has
 * loaded. The program ends with a message if there is no PMIx that could load shmstore. */
struct installation installation_find(const char *where);

/* Returns ~/.pmix, which every installation reads too, or NULL if there is no home folder. */
char *user_pmix_folder(void);

#define USER_PLUGIN_FOLDER "components"
#define USER_PARAMETER_FILE "mca-params.conf"

#endif

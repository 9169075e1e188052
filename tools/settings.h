/* The parameters that libpmix will see, from the environment and from its parameter files. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include "tools/parameter_file.h"

#define VARIABLE_PREFIX "PMIX_MCA_"
#define SHMSTORE_PREFIX "gds_shmstore_"
#define IN_ENVIRONMENT "the environment" /* the place of a setting that is a variable */
#define ENABLE_PARAMETER SHMSTORE_PREFIX "enable"

/* With 0, a later PMIx does not warn of the loader's old name. Without the project's name in front,
 * PMIx 5's mpirun would hand the setting to its ranks as one of Open MPI's. */
#define LOAD_ERRORS_NAME "mca_base_component_show_load_errors"
#define LOAD_ERRORS_PARAMETER "pmix_" LOAD_ERRORS_NAME
#define OPEN_MPI_LOAD_ERRORS_PARAMETER "opal_" LOAD_ERRORS_NAME

/* The first file outranks the environment, and each file outranks those after it. */
struct setting_sources {
    struct parameter_file *files;
    size_t count;
};

/* Call this after locate_plugin. */
const struct setting_sources *settings_sources(void);

/* Returns the setting that counts. If there is none, its value is empty and its place is NULL. */
struct setting settings_find(const char *name);

/* Whether the plugin takes this value of one of its switches for "on". */
bool switch_is_on(const char *value);

/* Whether this value of `gds` keeps libpmix from loading shmstore. */
bool gds_leaves_out_shmstore(const char *list);

/* Whether the settings ask a server to use shmstore, by `gds` or by the enable parameter. */
bool settings_select_shmstore(void);

#endif

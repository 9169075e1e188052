/* The parameters that libpmix will see, from the environment and from its parameter files. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include "adapter/names.h"
#include "tools/installation.h"
#include "tools/parameter_file.h"

#define VARIABLE_PREFIX "PMIX_MCA_"
#define IN_ENVIRONMENT "the environment" /* the place of a setting that is a variable */
#define ENABLE_PARAMETER SHMSTORE_PREFIX "enable"
#define LOG_PARAMETER SHMSTORE_PREFIX "log"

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

/* The places in site_sources. */
enum {
    OVERRIDE_FILE,
    PARAMETER_FILE,
    SITE_FILE_OF_PMIX,
    SITE_FILE_OF_MACHINE,
};

/* Those that a PMIx has for every user: see common/site_files.h. */
struct setting_sources site_sources(const struct installation *pmix);

/* Returns the setting that counts among these files, or NULL. */
const struct setting *sources_find(const struct setting_sources *sources, const char *name);

/* Those of this process. Call this after locate_plugin. */
const struct setting_sources *settings_sources(void);

/* Returns the setting that counts. If there is none, its value is empty and its place is NULL. */
struct setting settings_find(const char *name);

/* Whether the plugin takes this value of one of its switches for "on". */
bool switch_is_on(const char *value);

/* Whether the file by itself would switch a server on. */
bool file_enables(const struct parameter_file *file);

/* Whether this value of `gds` keeps libpmix from loading shmstore. */
bool gds_leaves_out_shmstore(const char *list);

/* Whether the settings ask a server to use shmstore, by `gds` or by the enable parameter. */
bool settings_select_shmstore(void);

#endif

/* Where libpmix and the plugin are, and the settings that bring them together. */
#ifndef TOOLS_LOCATE_H
#define TOOLS_LOCATE_H

#include <stdbool.h>

#include "adapter/names.h"

struct location {
    const char *search_path; /* libpmix's folders, with colons between */
    char *beside;            /* ../lib/pmix, seen from this program; it need not exist */
    char *plugin;            /* the first on the search path, or else the one beside; or NULL */
    bool on_search_path;
};

/* The file of the libpmix that this process has loaded. */
char *locate_libpmix(void);

/* Both as in "4.2.2". */
const char *libpmix_version(void);
const char *libpmix_version_built_for(void);

/* Why this program must not touch libpmix's internals, or NULL. */
const char *libpmix_mismatch(void);

/* Has libpmix read its parameters, without starting it. */
struct location locate_plugin(void);

/* After locate_plugin: a string parameter from the environment or a file, or NULL. */
const char *libpmix_parameter(const char *name);

/* Sets the environment for programs that are to use the plugin. Returns why not, or NULL. */
const char *select_plugin(const struct location *location);

#endif

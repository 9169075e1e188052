/* Where the plugin is, and how libpmix is told. */
#ifndef COMMON_LOCATE_H
#define COMMON_LOCATE_H

#include <stdbool.h>

#include "adapter/names.h"

struct location {
    const char *search_path; /* libpmix's folders, with colons between */
    const char *beside;      /* ../lib/pmix, seen from this program; it need not exist */
    const char *plugin;      /* the first loader on the search path, or the one beside, or NULL */
    bool on_search_path;
    bool in_libpmix_folder; /* where no other installation of PMIx looks */
    bool in_user_folder;
};

/* Has libpmix read its parameters, without starting it. The program ends if that fails. */
struct location locate_plugin(void);

/* The loader that was installed with this program. It need not exist. */
const char *loader_beside_program(void);

/* Where a loader looks for a path of adapter/names.h, and for a release's build. Both are
 * allocated. */
char *beside_loader(const char *loader, const char *path);
char *build_of(const char *loader, int release);

/* After locate_plugin: a string parameter from the environment or a file, or NULL. */
const char *libpmix_parameter(const char *name);

/* After locate_plugin: has the programs that this one starts search `folder` too. */
void extend_search_path(const char *folder);

#endif

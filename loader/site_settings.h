/* The settings of common/site_files.h. They become the parameters' defaults, so libpmix itself lets
 * its files and variables win. */
#ifndef LOADER_SITE_SETTINGS_H
#define LOADER_SITE_SETTINGS_H

#include "plugin/parameters.h"

/* The texts last until the next call. */
void read_site_defaults(const char *sysconfdir, char *texts[PARAMETER_COUNT]);

/* Whether one of those files, or of PMIx's own in `sysconfdir`, gives the parameter that text. */
bool is_site_setting(const char *sysconfdir, const char *name, const char *text);

#endif

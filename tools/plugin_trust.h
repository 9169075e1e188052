/* Applies root's rule of trust to all files of the plugin. */
#ifndef TOOLS_PLUGIN_TRUST_H
#define TOOLS_PLUGIN_TRUST_H

#include "common/trust.h"

/* Whether a loader, or any build that it would find, is in an untrusted user's hands. A file that
 * is missing is not, since a root server judges it when it is there. */
bool distrusts_plugin(const char *loader, uid_t pmix_owner, struct distrust *distrust);

#endif

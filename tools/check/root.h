/* The part of the check that concerns the files which a root server would not load. */
#ifndef TOOLS_CHECK_ROOT_H
#define TOOLS_CHECK_ROOT_H

#include "tools/check/result.h"

#define UNTRUSTED_PLUGIN "untrusted-plugin"

/* Under root, check loads no more than a server would. It reports a file that it may not load. */
bool check_may_load(struct check_result *result, const char *file);

/* Adds a problem, once, if a root server on that libpmix would not load the file. */
bool check_root_would_load(struct findings *problems, const char *libpmix, const char *file);

/* Adds a finding, once, if root would not load the loader or one of its builds. */
void check_trust(struct check_result *result, struct findings *findings);

#endif

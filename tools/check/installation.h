/* Whether one installation of PMIx that is meant to be enabled has all that its jobs need. */
#ifndef TOOLS_CHECK_INSTALLATION_H
#define TOOLS_CHECK_INSTALLATION_H

#include "tools/check/result.h"
#include "tools/installation.h"

enum role {
    ROLE_RANKS,
    ROLE_LAUNCHER,
    ROLE_OWN, /* a launcher's, whose build the check's job tries */
};

/* `where` names it as --pmix does. A NULL loader is the one that `enable` would place. It adds the
 * first problem that it finds. */
void check_installation(struct check_result *result, const struct installation *pmix,
                        const char *where, enum role role, const char *loader);

#endif

/* What an operator can do for the ranks that were not served. */
#ifndef TOOLS_REPORT_ADVICE_H
#define TOOLS_REPORT_ADVICE_H

#include "tools/report/summary.h"

/* Both are allocated, or NULL. */
struct advice {
    char *command; /* for a shell, as it stands */
    char *remark;
};

/* A log may come from a later version, with causes for which this gives NULL. */
const char *cure_for(const char *cause);

/* For a total of the summary's `unserved`. */
struct advice advise(const struct total *unserved);

#endif

/* What a reader of the figures has to know. */
#ifndef TOOLS_COMPARE_REMARKS_H
#define TOOLS_COMPARE_REMARKS_H

#include "tools/compare/summary.h"

/* Returns an array of objects, each with an "id" and a "text". */
json_object *notes_on(const struct summary *summary);

/* Says why the runs do not compare shmstore with another store, or returns NULL. */
const char *problem_with(const struct summary *summary);

#endif

/* A list of problems or notes. Their texts live as long as the process. */
#ifndef TOOLS_CHECK_FINDINGS_H
#define TOOLS_CHECK_FINDINGS_H

#include <stdbool.h>
#include <stddef.h>

#define CURE_ENABLE                                                                                \
    "Run 'shmstore enable' on every node, or 'shmstore enable --user' for your own mpirun. For "   \
    "one job, start the launcher with 'shmstore run --'."

#define NO_LONGER_ENABLED "no-longer-enabled"
#define SWITCHED_OFF "switched-off"

struct finding {
    const char *id; /* for scripts */
    const char *cause;
    const char *cure;
};

struct findings {
    size_t count;
    struct finding *items;
};

void findings_add(struct findings *findings, const char *id, const char *cause, const char *cure);
bool findings_have(const struct findings *findings, const char *id);

#endif

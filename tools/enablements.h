/* The machine's own list of the installations of PMIx that have been enabled on it. No job reads
 * it. It lets `check` notice that an update has replaced a PMIx, and with it all that `enable`
 * made. */
#ifndef TOOLS_ENABLEMENTS_H
#define TOOLS_ENABLEMENTS_H

#include <stdbool.h>
#include <stddef.h>

struct enablement {
    const char *pmix; /* as --pmix takes it, with its links, which an update may point elsewhere */
    const char *builds; /* the folder of the shmstore that was enabled */
    bool has_launcher;  /* there has been a build for it */
};

struct enablements {
    const char *path;
    const char *fault; /* why the list cannot be read, or NULL */
    struct enablement *items;
    size_t count;
};

struct enablements enablements_read(void);

bool enablements_have(const struct enablements *list, const char *pmix);

/* Replaces the items for the same PMIx as `pmix` by `item`, which may be NULL. It says what it
 * changes or why it cannot, and returns whether it has changed anything. */
bool enablements_update(const char *pmix, const struct enablement *item);

#endif

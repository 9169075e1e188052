/* Counts of records and ranks by a few texts, in a bounded amount of memory. */
#ifndef TOOLS_REPORT_RANKING_H
#define TOOLS_REPORT_RANKING_H

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_TOTALS = 64,
    KEY_TEXTS = 4,
};

/* Any text may be NULL. The keys beyond MAX_TOTALS share one whose only text is "other". */
struct total {
    char *key[KEY_TEXTS];
    uint64_t records, ranks;
};

struct ranking {
    size_t count;
    struct total totals[MAX_TOTALS + 1];
};

void ranking_add(struct ranking *ranking, const char *const key[KEY_TEXTS], uint64_t ranks);

/* Puts the total with the most ranks first. */
void ranking_sort(struct ranking *ranking);

#endif

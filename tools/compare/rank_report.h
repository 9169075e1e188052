/* Reads the line that the probe writes: see probe/protocol.h. */
#ifndef TOOLS_COMPARE_RANK_REPORT_H
#define TOOLS_COMPARE_RANK_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "probe/protocol.h"

enum {
    MAX_RANKS = 1 << 28
};

/* Each field has its text, and the numeric ones have their value too. */
struct rank_report {
    char text[REPORT_FIELDS][FIELD_SIZE];
    uint64_t number[REPORT_FIELDS];
};

/* Launchers put labels around a rank's line, so the report may be anywhere in it. */
bool rank_report_find(const char *line, size_t length, struct rank_report *report);

#endif

/* Splits a launcher's output into the probe's reports and the rest, of which it keeps the end. */
#ifndef TOOLS_COMPARE_TRANSCRIPT_H
#define TOOLS_COMPARE_TRANSCRIPT_H

#include <limits.h>
#include <stdio.h>

#include "tools/compare/tally.h"

enum {
    KEPT_LINES = 20,
    KEPT_LINE_SIZE = 300,
};

/* Start with zeros and a tally. */
struct transcript {
    struct tally *tally;
    char line[2 * PIPE_BUF]; /* the end of the current line, with room for a whole report */
    size_t length;
    struct kept_line {
        char text[KEPT_LINE_SIZE];
        size_t length;
    } kept[KEPT_LINES];
    size_t line_count;
};

/* `seconds` is when the bytes have arrived. */
void transcript_add(struct transcript *transcript, const char *bytes, size_t count, double seconds);
void transcript_end(struct transcript *transcript, double seconds);

void transcript_print_last_lines(const struct transcript *transcript, FILE *out);

#endif

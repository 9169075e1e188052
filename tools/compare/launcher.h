/* Runs a launch line once, and hands on what it prints. */
#ifndef TOOLS_COMPARE_LAUNCHER_H
#define TOOLS_COMPARE_LAUNCHER_H

#include "tools/compare/launch_line.h"
#include "tools/compare/transcript.h"

/* Returns the wait status. After a signal such as Ctrl-C's, it ends the launcher, waits for that,
 * and ends this program by the same signal. */
int launcher_run(const struct launch_line *line, struct transcript *transcript);

#endif

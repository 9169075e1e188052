/* What check's server and rank write for it to read, each at the start of a line. */
#ifndef TOOLS_CHECK_JOB_H
#define TOOLS_CHECK_JOB_H

#define JOB_LINE_OFFERED "check: the server offers shmstore"
#define JOB_LINE_ATTACHED "check: the rank maps a segment"
#define JOB_LINE_ALIKE "check: the rank is like the one before"
#define JOB_LINE_DONE "check: the rank is done"
#define JOB_LINE_FAILED "check: failed: "

#endif

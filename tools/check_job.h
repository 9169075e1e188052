/* What check's server and rank write for it to read, each at the start of a line. */
#ifndef TOOLS_CHECK_JOB_H
#define TOOLS_CHECK_JOB_H

#define SAYS_OFFERED "check: the server offers shmstore"
#define SAYS_ATTACHED "check: the rank maps a segment"
#define SAYS_ALIKE "check: the rank is like the one before"
#define SAYS_DONE "check: the rank is done"
#define SAYS_FAILED "check: failed: "

#endif

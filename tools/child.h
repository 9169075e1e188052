/* Runs work that may crash or hang in a process of its own. */
#ifndef TOOLS_CHILD_H
#define TOOLS_CHILD_H

typedef int (*child_fn)(const void *argument);

/* Returns the wait status. The child dies with this process. */
int child_run(child_fn work, const void *argument);

/* Also ends the child after `seconds`, and returns in *transcript, allocated, what it and its own
 * children wrote to standard output and error. */
int child_record(child_fn work, const void *argument, unsigned seconds, char **transcript);

/* Completes "The child ...". Allocated. */
char *child_ending(int status);

#endif

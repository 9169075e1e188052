/* Threads for work that may block, which must never happen on one of the host's own. */
#ifndef DSTORE_THREAD_H
#define DSTORE_THREAD_H

#include <stdbool.h>

/* The thread is detached, and takes none of the host's signals. */
bool ds_start_thread(void *(*work)(void *), void *argument);

/* Closing a connection also closes the descriptors that its peer has sent, and some kinds block.
 * Sets *fd to -1, unless too many threads are at that already or none can be started. */
bool ds_close_in_background(int *fd);

#endif

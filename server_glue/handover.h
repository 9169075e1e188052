/* Answers the hand-over socket, on libpmix's progress thread: who gets which segment. */
#ifndef SERVER_GLUE_HANDOVER_H
#define SERVER_GLUE_HANDOVER_H

#include "dstore/error.h"

/* Returns the value for ADDRESS_VARIABLE, or NULL. */
const char *handover_start(struct ds_error *error);

/* It waits for a request that is being served, so the caller must not hold hash's lock. */
void handover_stop(void);

/* Why no rank can ask any more, or NULL if they can. */
const struct ds_error *handover_failure(void);

/* Serves the requests that are waiting, such as a rank's report that came before it connected. */
void handover_catch_up(void);

#endif

/* Answers the hand-over socket, on libpmix's progress thread: who gets which segment. */
#ifndef SERVER_GLUE_HANDOUT_H
#define SERVER_GLUE_HANDOUT_H

#include "dstore/error.h"
#include "server_glue/server.h"

/* Gives the value for SCHEMA_ADDRESS_VARIABLE, or NULL. */
const char *handout_start(const struct server_options *options, struct ds_error *error);
void handout_stop(void);

#endif

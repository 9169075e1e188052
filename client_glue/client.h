/* The plugin in a rank. */
#ifndef CLIENT_GLUE_CLIENT_H
#define CLIENT_GLUE_CLIENT_H

#include <stdbool.h>

/* Returns false if the rank cannot have the segment. It touches nothing of libpmix's. */
bool client_attach(void);

/* For a rank that has attached. */
void client_start(bool direct_get, bool trace);
void client_stop(void);

#endif

/* The plugin in a rank. */
#ifndef CLIENT_GLUE_CLIENT_H
#define CLIENT_GLUE_CLIENT_H

#include <stdbool.h>

/* If the rank cannot have the segment, it returns false and leaves hash as it is. */
bool client_start(bool direct_get, bool trace);
void client_stop(void);

#endif

/* The plugin in a rank. */
#ifndef CLIENT_GLUE_CLIENT_H
#define CLIENT_GLUE_CLIENT_H

#include <stdbool.h>

/* If the rank cannot have the segment, it says why, gives false and leaves hash as it is. */
bool client_start(bool direct_get);
void client_stop(void);

#endif

/* The plugin in a PMIx server. */
#ifndef SERVER_GLUE_SERVER_H
#define SERVER_GLUE_SERVER_H

#include "server_glue/options.h"

/* If it cannot serve, it says why, and leaves its ranks to libpmix's own stores. */
void server_start(const struct server_options *options);
void server_stop(void);

#endif

/* The plugin in a PMIx server. */
#ifndef SERVER_GLUE_SERVER_H
#define SERVER_GLUE_SERVER_H

#include "adapter/libpmix.h"
#include "server_glue/options.h"

/* If it cannot serve, it says why, and leaves its ranks to libpmix's own stores. */
void server_start(const struct server_options *options, const pmix_info_t info[], size_t count);
void server_stop(void);

#endif

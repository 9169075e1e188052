/* The plugin in a rank. */
#ifndef CLIENT_GLUE_CLIENT_H
#define CLIENT_GLUE_CLIENT_H

#include <stdbool.h>

struct client_options {
    bool direct_get;
    bool takes_topology;
    bool trace;
};

/* Returns false if the rank cannot have the segment. It touches nothing of libpmix's. */
bool client_attach(void);

/* For a rank that has attached. */
void client_start(const struct client_options *wanted);
void client_stop(void);

#endif

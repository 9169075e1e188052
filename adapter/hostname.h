/* What hash makes of a host name that may have a domain. */
#ifndef ADAPTER_HOSTNAME_H
#define ADAPTER_HOSTNAME_H

#include "adapter/standard.h"

enum {
    HOSTNAME_SIZE = 256 /* a name in the DNS has at most 253 characters */
};

struct hostname {
    char name[HOSTNAME_SIZE];
    char alias[HOSTNAME_SIZE]; /* the same name with its domain or without it, or empty */
};

/* Returns the name under which hash files a node that the host calls `given`. That may lie in
 * `room`. A name that does not fit there is returned as it is. */
const char *filed_hostname(const char *given, struct hostname *room);

#endif

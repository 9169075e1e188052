/* Makes this process the PMIx server of one node. */
#ifndef TESTS_HOST_SERVER_H
#define TESTS_HOST_SERVER_H

#include <pmix_server.h>

#define NODE_NAME "node%u"

/*
 * `folder` must exist, and receives libpmix's files. Tools may connect. With no upcalls (NULL)
 * the server runs jobs that lie on this node alone. End it with PMIx_server_finalize.
 * Its host name is $PMIX_HOSTNAME, or else NODE_NAME.
 */
void server_start(uint32_t node, const char *folder, const pmix_server_module_t *upcalls);

#endif

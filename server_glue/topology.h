/* Gives ranks the topology that libpmix has discovered for the server, where they would find the
 * same. See client_glue/topology.h for the other side. */
#ifndef SERVER_GLUE_TOPOLOGY_H
#define SERVER_GLUE_TOPOLOGY_H

#include "dstore/handover.h"
#include "dstore/replica.h"

/* Call it in PMIx_server_init, just before libpmix discovers the hardware. */
void topology_start(bool shares);
void topology_stop(void);

/* Answers DS_TOPOLOGY. The caller destroys `file` once the reply is sent, also after a refusal. */
int serve_topology(const struct ds_request *request, uid_t user, struct ds_reply *reply,
                   struct ds_replica *file);

#endif

/* The hand-over socket of a rank's server. */
#ifndef CLIENT_GLUE_SERVER_SOCKET_H
#define CLIENT_GLUE_SERVER_SOCKET_H

#include "dstore/handover.h"

/* Takes the address that the server has put in the rank's environment. */
bool set_server_address(const char *text);

/* By which the rank knows that an answer is its server's. */
uint64_t offered_token(void);

/* As ds_handover_ask. */
bool ask_server(struct ds_request *request, int timeout_ms, struct ds_reply *reply, int *fd,
                struct ds_error *error);

#endif

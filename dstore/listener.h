/* The server's side of the hand-over socket. It never waits, does a bounded amount of work in each
 * call, and holds at most DS_MAX_WAITING connections, whatever its peers do. */
#ifndef DSTORE_LISTENER_H
#define DSTORE_LISTENER_H

#include "dstore/handover.h"

#define DS_MAX_WAITING 16

/* Fills in the reply, and returns a descriptor to copy to the peer, or -1 to refuse. */
typedef int (*ds_serve_fn)(const struct ds_request *request, uid_t peer, struct ds_reply *reply);

struct ds_listener {
    char name[DS_SOCKET_NAME_SIZE];
    int poll_fd; /* readable when ds_listener_work has something to do */
    int socket;
    int spare;                   /* given up to turn a peer away when no descriptor is left */
    int waiting[DS_MAX_WAITING]; /* connections whose request has not come yet, or -1 */
    unsigned oldest;
    ds_serve_fn serve;
};

/* Listens under a random name. */
bool ds_listener_open(struct ds_listener *listener, ds_serve_fn serve, struct ds_error *error);

/* Returns false if there was nothing to do. */
bool ds_listener_work(struct ds_listener *listener);
void ds_listener_close(struct ds_listener *listener);

#endif

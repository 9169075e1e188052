/* The server's side of the hand-over socket. It never waits, does a bounded amount of work in each
 * call, and holds at most DS_MAX_WAITING connections, whatever its peers do. */
#ifndef DSTORE_LISTENER_H
#define DSTORE_LISTENER_H

#include "dstore/handover.h"

#ifndef SO_PASSRIGHTS
#define SO_PASSRIGHTS 83 /* Linux 6.16 */
#endif

#define DS_MAX_WAITING 16

/* Whether a user may ask at all. Nothing is read from any other, who gets an empty refusal. */
typedef bool (*ds_admit_fn)(uid_t peer);

/* Fills in the reply, and returns a descriptor to copy to the peer, or -1 to refuse. */
typedef int (*ds_serve_fn)(const struct ds_request *request, uid_t peer, struct ds_reply *reply);

struct ds_connection {
    int fd;
    uid_t peer;
};

struct ds_listener {
    char name[DS_SOCKET_NAME_SIZE];
    int poll_fd;             /* readable when ds_listener_work has something to do */
    int socket;              /* -1 once it has failed for good */
    struct ds_error failure; /* why */
    bool paused;             /* by a shortage; new peers wait until ds_listener_resume */
    int stranger;            /* a connection that has yet to be closed, or -1 */
    struct ds_connection waiting[DS_MAX_WAITING]; /* whose request has not come yet */
    unsigned oldest;
    ds_admit_fn admit;
    ds_serve_fn serve;
};

/* Listens under a random name. */
bool ds_listener_open(struct ds_listener *listener, ds_admit_fn admit, ds_serve_fn serve,
                      struct ds_error *error);

/* Returns false if there was nothing to do. */
bool ds_listener_work(struct ds_listener *listener);

/* Call it a short while after the listener has paused. It may stay paused. */
void ds_listener_resume(struct ds_listener *listener);
void ds_listener_close(struct ds_listener *listener);

#endif

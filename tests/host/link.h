/* The messages between the launcher's hub and its nodes. Both ends are forks of one process. */
#ifndef TESTS_HOST_LINK_H
#define TESTS_HOST_LINK_H

#include "tests/host/job.h"

enum {
    MAX_NODES = 64
};

enum message_type {
    MESSAGE_COLLECTIVE,    /* a node's part; once all `nodes` have sent theirs, each gets a reply */
    MESSAGE_MODEX_REQUEST, /* for `proc`, to node `to` */
    MESSAGE_REPLY,         /* to node `to`, which completes `request` */
    MESSAGE_JOB_CONTROL,   /* from a node to itself, so that its main thread runs `request` */
    MESSAGE_SPAWN,         /* to all nodes; the payload is the command, a string after a string */
    MESSAGE_IDLE,          /* the node has seen `spawns` spawns, and has no process left */
    MESSAGE_FAILURE,       /* a process ended with the exit code `status` */
    MESSAGE_QUIT,
};

struct message {
    enum message_type type;
    uint32_t from, to;
    void *request; /* means something only on the node that asked */
    int status;
    uint64_t nodes;     /* one bit each */
    uint64_t signature; /* equal in the parts of one collective */
    unsigned spawns;
    pmix_proc_t proc;
    struct job job;
    size_t size; /* of the payload that follows */
};

/* Thread-safe. Exits if the other end has gone. */
void link_send(int link, const struct message *message, const void *payload);

/* False if the other end has gone. The caller frees the payload. */
bool link_receive(int link, struct message *message, char **payload);

struct bytes {
    char *data;
    size_t size;
};

void bytes_append(struct bytes *bytes, const void *data, size_t size);

#endif

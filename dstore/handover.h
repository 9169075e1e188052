/* The hand-over protocol: one request and one reply on an abstract Unix socket. */
#ifndef DSTORE_HANDOVER_H
#define DSTORE_HANDOVER_H

#include <sys/socket.h>
#include <sys/un.h>

#include "dstore/error.h"
#include "dstore/format.h"

#define DS_SOCKET_PREFIX "shmstore."
#define DS_SOCKET_NAME_SIZE 48
#define DS_NSPACE_SIZE 256

enum ds_operation {
    DS_ATTACH = 1,   /* the reply brings a mailbox */
    DS_INSPECT,      /* the reply brings one replica of a segment */
    DS_ATTACH_OTHER, /* the same as DS_ATTACH, for a job that the asker is no rank of */
    DS_REPORT,       /* a rank tells why it has fallen back; the reply is empty */
    DS_TOPOLOGY,     /* the reply brings a file with the node's topology */
};

struct ds_request {
    uint64_t magic; /* these two start the request in every format */
    uint32_t format;
    uint32_t operation;
    uint32_t rank;    /* attach, report */
    int32_t cpu;      /* attach: where the client runs */
    uint32_t replica; /* inspect: which replica */
    union {
        char nspace[DS_NSPACE_SIZE]; /* inspect: the reply is for the first that sorts after it */
        char inputs[DS_NSPACE_SIZE]; /* topology: a digest of what the asker would discover from */
    };
    struct ds_error error; /* report */
};

/* A request was granted if a descriptor comes with the reply. */
struct ds_reply {
    /* The reason for a refusal. Else the namespace, or the server's token and its topology's
     * source. */
    char text[DS_NSPACE_SIZE];
};

/* Accepts only a whole, well-formed request of this format. */
bool ds_request_parse(const void *message, size_t size, struct ds_request *request,
                      struct ds_error *error);

/* Returns the address's length, or 0 if the name is too long. */
socklen_t ds_socket_address(const char *name, struct sockaddr_un *address);

/* Fills in magic and format, and asks. Returns false if no reply came in time. Otherwise *fd is
 * the descriptor, or -1 for a refusal, and `server`, unless NULL, tells who answered. */
bool ds_handover_ask(const char *name, struct ds_request *request, int timeout_ms,
                     struct ds_reply *reply, int *fd, struct ucred *server, struct ds_error *error);

#endif

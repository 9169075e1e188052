/* File descriptors: passing them over Unix sockets, and leaving enough for the host process. */
#ifndef DSTORE_DESCRIPTOR_H
#define DSTORE_DESCRIPTOR_H

#include <sys/types.h>

#include "dstore/error.h"

/* We keep no descriptor that is among the last this many that the process may open. */
#define DS_DESCRIPTOR_RESERVE 32

bool ds_descriptor_affordable(int fd, struct ds_error *error);

/* How many more descriptors the process could open. It counts no further than `most`. */
size_t ds_free_descriptors(size_t most);

struct ds_file_id {
    dev_t device;
    ino_t inode;
};

bool ds_file_identify(int fd, struct ds_file_id *id);
bool ds_file_is(int fd, struct ds_file_id id);

/* Closes *fd unless it is negative, and sets it to -1. */
void ds_close(int *fd);

/* Sends one message, with `fd` unless that is negative. It never waits and raises no SIGPIPE. */
bool ds_send(int socket, const void *message, size_t size, int fd);

/* As recv(). *fd is the descriptor that came with the message, or -1. */
ssize_t ds_receive(int socket, void *message, size_t size, int flags, int *fd);

#endif

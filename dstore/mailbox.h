/* A socket pair whose queue holds one message: the descriptor of the newest generation. Readers
 * share one end and peek, which copies the descriptor and leaves it there. So the writer needs no
 * connection to each reader, no reader waits for the writer, and nothing piles up for an idle one.
 */
#ifndef DSTORE_MAILBOX_H
#define DSTORE_MAILBOX_H

#include "dstore/error.h"

struct ds_mailbox {
    int post_fd;
    int peek_fd;
    bool filled;
};

bool ds_mailbox_open(struct ds_mailbox *mailbox, struct ds_error *error);
bool ds_mailbox_post(struct ds_mailbox *mailbox, int segment_fd, struct ds_error *error);
bool ds_mailbox_discard(struct ds_mailbox *mailbox);
void ds_mailbox_close(struct ds_mailbox *mailbox);

/* Gives -1 in *segment_fd if the writer has emptied the mailbox and gone. */
bool ds_mailbox_peek(int peek_fd, int *segment_fd, struct ds_error *error);

#endif

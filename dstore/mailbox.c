#include "dstore/mailbox.h"

#include <errno.h>
#include <sys/socket.h>

#include "dstore/descriptor.h"

bool ds_mailbox_open(struct ds_mailbox *mailbox, struct ds_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return ds_fail(error, ds_cause_of(errno), "socketpair: %m");
    *mailbox = (struct ds_mailbox){.post_fd = ends[0], .peek_fd = ends[1]};
    /* Readers have nothing to say, and what they sent would stay queued in the server. */
    if (shutdown(mailbox->post_fd, SHUT_RD) != 0)
        ds_set_error(error, DS_CAUSE_SYSTEM, "shutdown: %m");
    else if (ds_descriptor_affordable(mailbox->peek_fd, error))
        return true;
    ds_mailbox_close(mailbox);
    return false;
}

bool ds_mailbox_post(struct ds_mailbox *mailbox, int segment_fd, struct ds_error *error)
{
    /* The new one goes in before the old one comes out, so that a reader never finds none. */
    char byte = 0;
    if (!ds_send(mailbox->post_fd, &byte, sizeof(byte), segment_fd))
        return ds_fail(error, DS_CAUSE_SYSTEM, "sending the segment's descriptor: %m");
    if (mailbox->filled && !ds_mailbox_discard(mailbox))
        return ds_fail(error, DS_CAUSE_SYSTEM, "withdrawing the old segment's descriptor: %m");
    mailbox->filled = true;
    return true;
}

bool ds_mailbox_discard(struct ds_mailbox *mailbox)
{
    /* Without a control buffer, the kernel closes the descriptor. */
    char byte;
    return recv(mailbox->peek_fd, &byte, sizeof(byte), MSG_DONTWAIT) > 0;
}

void ds_mailbox_close(struct ds_mailbox *mailbox)
{
    ds_close(&mailbox->post_fd);
    ds_close(&mailbox->peek_fd);
}

bool ds_mailbox_peek(int peek_fd, int *segment_fd, struct ds_error *error)
{
    char byte;
    if (ds_receive(peek_fd, &byte, sizeof(byte), MSG_PEEK | MSG_DONTWAIT, segment_fd) < 0 &&
        errno != EAGAIN)
        return ds_fail(error, ds_cause_of(errno), "receiving the segment's descriptor: %m");
    return true;
}

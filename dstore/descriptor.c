#include "dstore/descriptor.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

bool ds_descriptor_affordable(int fd, struct ds_error *error)
{
    /* The kernel gives the lowest free number, so all below it are in use. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        (rlim_t)fd + DS_DESCRIPTOR_RESERVE >= limit.rlim_cur)
        return ds_fail(error, "too few file descriptors are left (ulimit -n is %llu)",
                       (unsigned long long)limit.rlim_cur);
    return true;
}

void ds_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool ds_send(int socket, const void *message, size_t size, int fd)
{
    struct iovec data = {(void *)message, size};
    struct msghdr header = {.msg_iov = &data, .msg_iovlen = 1};
    union control control;
    if (fd >= 0) {
        memset(&control, 0, sizeof(control));
        control.header.cmsg_len = CMSG_LEN(sizeof(fd));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
        header.msg_control = &control;
        header.msg_controllen = sizeof(control);
    }
    return sendmsg(socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

ssize_t ds_receive(int socket, void *message, size_t size, int flags, int *fd)
{
    struct iovec data = {message, size};
    union control control;
    /* CMSG_LEN, not the padded size: that would have room for a second descriptor. */
    struct msghdr header = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(sizeof(*fd))};
    *fd = -1;
    ssize_t received = recvmsg(socket, &header, flags | MSG_CMSG_CLOEXEC);
    if (received < 0)
        return received;
    if (header.msg_controllen >= CMSG_LEN(sizeof(*fd)) && control.header.cmsg_type == SCM_RIGHTS) {
        memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
    } else if (header.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        return -1;
    }
    return received;
}

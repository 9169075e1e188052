#include "dstore/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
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
        return ds_fail(error, DS_CAUSE_DESCRIPTORS,
                       "too few file descriptors are left (ulimit -n is %llu)",
                       (unsigned long long)limit.rlim_cur);
    return true;
}

size_t ds_free_descriptors(size_t most)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return most;
    /* poll marks the numbers that are not open. The free ones tend to be the highest. */
    struct pollfd batch[256];
    size_t count = 0;
    for (int end = (int)MIN(limit.rlim_cur, INT_MAX); end > 0 && count < most;) {
        int size = MIN(end, (int)(sizeof(batch) / sizeof(*batch)));
        for (int i = 0; i < size; i++)
            batch[i] = (struct pollfd){.fd = --end};
        if (poll(batch, size, 0) < 0)
            return most;
        for (int i = 0; i < size; i++)
            count += (batch[i].revents & POLLNVAL) != 0;
    }
    return MIN(count, most);
}

bool ds_file_identify(int fd, struct ds_file_id *id)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return false;
    *id = (struct ds_file_id){file.st_dev, file.st_ino};
    return true;
}

bool ds_file_is(int fd, struct ds_file_id id)
{
    struct ds_file_id now;
    return ds_file_identify(fd, &now) && now.device == id.device && now.inode == id.inode;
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

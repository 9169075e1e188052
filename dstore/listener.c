#include "dstore/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/epoll.h>

#include "dstore/descriptor.h"
#include "dstore/random.h"

#ifndef SO_PASSRIGHTS
#define SO_PASSRIGHTS 83
#endif

/* An event's number. Lower ones index `waiting`. */
enum {
    LISTENING = DS_MAX_WAITING
};

static bool watch(const struct ds_listener *listener, int fd, uint32_t number)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u32 = number};
    return epoll_ctl(listener->poll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

/* Closing is not enough: a forked child that has not yet exec'ed keeps the file open. */
static void forget(const struct ds_listener *listener, int *fd)
{
    if (*fd >= 0)
        epoll_ctl(listener->poll_fd, EPOLL_CTL_DEL, *fd, NULL);
    ds_close(fd);
}

static bool start_listening(struct ds_listener *listener)
{
    uint64_t random[2];
    if (!ds_random(random, sizeof(random)))
        return false;
    snprintf(listener->name, sizeof(listener->name), DS_SOCKET_PREFIX "%016" PRIx64 "%016" PRIx64,
             random[0], random[1]);
    struct sockaddr_un address;
    socklen_t length = ds_socket_address(listener->name, &address);

    listener->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->socket < 0)
        return false;
    /* Closing a descriptor that a peer sent can block. Linux 6.16 and later can refuse them. */
    setsockopt(listener->socket, SOL_SOCKET, SO_PASSRIGHTS, &(int){0}, sizeof(int));
    if (bind(listener->socket, (struct sockaddr *)&address, length) != 0 ||
        listen(listener->socket, SOMAXCONN) != 0)
        return false;
    listener->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (listener->poll_fd < 0 || !watch(listener, listener->socket, LISTENING))
        return false;
    listener->spare = fcntl(listener->poll_fd, F_DUPFD_CLOEXEC, 0);
    return listener->spare >= 0;
}

bool ds_listener_open(struct ds_listener *listener, ds_serve_fn serve, struct ds_error *error)
{
    *listener = (struct ds_listener){.poll_fd = -1, .socket = -1, .spare = -1, .serve = serve};
    for (unsigned i = 0; i < DS_MAX_WAITING; i++)
        listener->waiting[i] = -1;
    bool ok = (start_listening(listener) || ds_fail(error, "opening the hand-over socket: %m")) &&
              ds_descriptor_affordable(listener->spare, error);
    if (!ok)
        ds_listener_close(listener);
    return ok;
}

void ds_listener_close(struct ds_listener *listener)
{
    for (unsigned i = 0; i < DS_MAX_WAITING; i++)
        ds_close(&listener->waiting[i]);
    ds_close(&listener->socket);
    ds_close(&listener->spare);
    ds_close(&listener->poll_fd);
}

/* Returns false if the request has not come yet. */
static bool answer(const struct ds_listener *listener, int connection)
{
    /* No control buffer, so the kernel discards any descriptors that the peer sends. */
    char message[sizeof(struct ds_request) + 1];
    ssize_t size = recv(connection, message, sizeof(message), MSG_DONTWAIT);
    if (size <= 0)
        return size == 0 || errno != EAGAIN;

    struct ds_request request;
    struct ds_reply reply = {{0}};
    struct ds_error error;
    struct ucred peer;
    socklen_t peer_size = sizeof(peer);
    int fd = -1;
    if (ds_request_parse(message, (size_t)size, &request, &error) &&
        (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 ||
         ds_fail(&error, "the server cannot tell who is asking: %m")))
        fd = listener->serve(&request, peer.uid, &reply);
    else
        snprintf(reply.text, sizeof(reply.text), "%s", error.text);
    ds_send(connection, &reply, sizeof(reply), fd);
    return true;
}

static void keep_waiting(struct ds_listener *listener, int connection)
{
    unsigned place = listener->oldest++ % DS_MAX_WAITING;
    struct ds_error unreported;
    if (listener->waiting[place] >= 0)
        answer(listener, listener->waiting[place]); /* its last chance */
    forget(listener, &listener->waiting[place]);
    if (ds_descriptor_affordable(connection, &unreported) && watch(listener, connection, place))
        listener->waiting[place] = connection;
    else
        ds_close(&connection);
}

static bool turn_away(struct ds_listener *listener)
{
    ds_close(&listener->spare);
    int connection = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
    bool ok = connection >= 0 || errno == EAGAIN;
    ds_close(&connection);
    listener->spare = fcntl(listener->poll_fd, F_DUPFD_CLOEXEC, 0);
    return ok;
}

static void accept_one(struct ds_listener *listener)
{
    int connection = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
    if (connection >= 0) {
        if (answer(listener, connection))
            ds_close(&connection);
        else
            keep_waiting(listener, connection);
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED && !turn_away(listener)) {
        /* The socket would stay readable for ever. Closed, it tells clients to go without. */
        forget(listener, &listener->socket);
    }
}

bool ds_listener_work(struct ds_listener *listener)
{
    struct epoll_event events[DS_MAX_WAITING + 1];
    int count = epoll_wait(listener->poll_fd, events, DS_MAX_WAITING + 1, 0);
    for (int i = 0; i < count; i++) {
        uint32_t number = events[i].data.u32;
        if (number == LISTENING)
            accept_one(listener);
        else if (listener->waiting[number] >= 0 && answer(listener, listener->waiting[number]))
            forget(listener, &listener->waiting[number]);
    }
    return count > 0;
}

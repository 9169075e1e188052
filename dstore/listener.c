#include "dstore/listener.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/epoll.h>

#include "dstore/descriptor.h"
#include "dstore/random.h"
#include "dstore/thread.h"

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
    return listener->poll_fd >= 0 && watch(listener, listener->socket, LISTENING);
}

bool ds_listener_open(struct ds_listener *listener, ds_admit_fn admit, ds_serve_fn serve,
                      struct ds_error *error)
{
    *listener = (struct ds_listener){
        .poll_fd = -1, .socket = -1, .stranger = -1, .admit = admit, .serve = serve};
    for (unsigned i = 0; i < DS_MAX_WAITING; i++)
        listener->waiting[i].fd = -1;
    if (!start_listening(listener))
        ds_set_error(error, ds_cause_of(errno), "opening the hand-over socket: %m");
    else if (ds_descriptor_affordable(listener->poll_fd, error))
        return true;
    ds_listener_close(listener);
    return false;
}

/* The connections that are still queued go with the socket, and any of them may be a stranger's. */
static void stop_listening(struct ds_listener *listener)
{
    if (listener->socket < 0)
        return;
    epoll_ctl(listener->poll_fd, EPOLL_CTL_DEL, listener->socket, NULL);
    shutdown(listener->socket, SHUT_RD);
    int queued = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
    if (queued < 0 && errno == EAGAIN)
        ds_close(&listener->socket);
    ds_close_in_background(&queued);
    ds_close_in_background(&listener->socket);
    listener->socket = -1; /* if no thread could be had, a leak is better than a wait */
}

void ds_listener_close(struct ds_listener *listener)
{
    for (unsigned i = 0; i < DS_MAX_WAITING; i++)
        ds_close(&listener->waiting[i].fd);
    ds_close_in_background(&listener->stranger);
    stop_listening(listener);
    ds_close(&listener->poll_fd);
}

/* Returns false if the request has not come yet. */
static bool answer(const struct ds_listener *listener, struct ds_connection connection)
{
    /* No control buffer, so the kernel discards any descriptors that the peer sends. */
    char message[sizeof(struct ds_request) + 1];
    ssize_t size = recv(connection.fd, message, sizeof(message), MSG_DONTWAIT);
    if (size <= 0)
        return size == 0 || errno != EAGAIN;

    struct ds_request request;
    struct ds_reply reply = {{0}};
    struct ds_error error;
    int fd = -1;
    if (ds_request_parse(message, (size_t)size, &request, &error))
        fd = listener->serve(&request, connection.peer, &reply);
    else
        snprintf(reply.text, sizeof(reply.text), "%s", error.text);
    ds_send(connection.fd, &reply, sizeof(reply), fd);
    return true;
}

static void keep_waiting(struct ds_listener *listener, struct ds_connection connection)
{
    /* In a shortage one peer may still wait. Its connect has woken us, often before it can send. */
    struct ds_error unreported;
    unsigned place = 0;
    if (ds_descriptor_affordable(connection.fd, &unreported))
        place = listener->oldest++ % DS_MAX_WAITING;
    if (listener->waiting[place].fd >= 0)
        answer(listener, listener->waiting[place]); /* its last chance */
    forget(listener, &listener->waiting[place].fd);
    if (watch(listener, connection.fd, place))
        listener->waiting[place] = connection;
    else
        ds_close(&connection.fd);
}

/* A socket whose peers cannot be accepted stays readable, and would keep the host's thread busy. */
static void set_paused(struct ds_listener *listener, bool paused)
{
    struct epoll_event event = {.events = paused ? 0 : EPOLLIN, .data.u32 = LISTENING};
    bool changed = epoll_ctl(listener->poll_fd, EPOLL_CTL_MOD, listener->socket, &event) == 0;
    listener->paused = paused || !changed;
}

void ds_listener_resume(struct ds_listener *listener)
{
    if (listener->socket < 0)
        listener->paused = false;
    else if (ds_close_in_background(&listener->stranger))
        set_paused(listener, false);
}

static void turn_away(struct ds_listener *listener, int connection, const struct ds_reply *reply)
{
    ds_send(connection, reply, sizeof(*reply), -1);
    listener->stranger = connection;
    if (!ds_close_in_background(&listener->stranger))
        set_paused(listener, true);
}

static void take_connection(struct ds_listener *listener, int fd)
{
    struct ucred peer;
    struct ds_reply refusal = {{0}};
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) != 0) {
        snprintf(refusal.text, sizeof(refusal.text), "the server cannot tell who is asking: %m");
        turn_away(listener, fd, &refusal);
    } else if (!listener->admit(peer.uid)) {
        turn_away(listener, fd, &refusal);
    } else if (answer(listener, (struct ds_connection){fd, peer.uid})) {
        ds_close(&fd);
    } else {
        keep_waiting(listener, (struct ds_connection){fd, peer.uid});
    }
}

static void accept_one(struct ds_listener *listener)
{
    int fd = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
    if (fd >= 0) {
        take_connection(listener, fd);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
        set_paused(listener, true);
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        /* This will not pass. A closed socket tells the ranks at once to go without. */
        ds_set_error(&listener->failure, ds_cause_of(errno),
                     "accepting on the hand-over socket: %m");
        stop_listening(listener);
    }
}

bool ds_listener_work(struct ds_listener *listener)
{
    struct epoll_event events[DS_MAX_WAITING + 1];
    int count = epoll_wait(listener->poll_fd, events, DS_MAX_WAITING + 1, 0);
    bool has_newcomer = false;
    for (int i = 0; i < count; i++) {
        uint32_t number = events[i].data.u32;
        if (number == LISTENING)
            has_newcomer = true;
        else if (listener->waiting[number].fd >= 0 && answer(listener, listener->waiting[number]))
            forget(listener, &listener->waiting[number].fd);
    }
    /* Last, or a rank's report that it has given up could overtake its request to attach. */
    if (has_newcomer && !listener->paused)
        accept_one(listener);
    return count > 0;
}

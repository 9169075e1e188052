#include "dstore/handover.h"

#include <errno.h>
#include <string.h>

#include "dstore/clock.h"
#include "dstore/descriptor.h"

/* A crowded server drops the connection that has been silent for longest, so try again. */
enum {
    ATTEMPTS = 8
};

bool ds_request_parse(const void *message, size_t size, struct ds_request *request,
                      struct ds_error *error)
{
    if (size < offsetof(struct ds_request, operation))
        return ds_fail(error, DS_CAUSE_SYSTEM, "the request is malformed");
    memcpy(request, message, size < sizeof(*request) ? size : sizeof(*request));
    if (request->magic == DS_MAGIC && request->format != DS_FORMAT)
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       "the server has segment format %u, and the client format %u", DS_FORMAT,
                       request->format);
    if (request->magic != DS_MAGIC || size != sizeof(*request) || request->operation < DS_ATTACH ||
        request->operation > DS_TOPOLOGY ||
        memchr(request->error.text, '\0', sizeof(request->error.text)) == NULL ||
        memchr(request->nspace, '\0', sizeof(request->nspace)) == NULL)
        return ds_fail(error, DS_CAUSE_SYSTEM, "the request is malformed");
    return true;
}

socklen_t ds_socket_address(const char *name, struct sockaddr_un *address)
{
    size_t length = strlen(name);
    if (length >= DS_SOCKET_NAME_SIZE)
        return 0;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static int64_t now_ms(void)
{
    return (int64_t)(ds_now_ns() / 1000000);
}

/* Makes the socket's next wait of that kind end at the deadline. */
static bool limit_wait(int socket, int option, int64_t deadline)
{
    int64_t left = deadline - now_ms();
    struct timeval wait = {.tv_sec = left / 1000, .tv_usec = left % 1000 * 1000};
    errno = EAGAIN;
    return left > 0 && setsockopt(socket, SOL_SOCKET, option, &wait, sizeof(wait)) == 0;
}

static bool connect_until(int socket, const char *name, int64_t deadline)
{
    struct sockaddr_un address;
    socklen_t length = ds_socket_address(name, &address);
    while (limit_wait(socket, SO_SNDTIMEO, deadline)) {
        if (connect(socket, (struct sockaddr *)&address, length) == 0)
            return true;
        if (errno != EINTR)
            break;
    }
    return false;
}

static bool receive_until(int socket, struct ds_reply *reply, int *fd, int64_t deadline)
{
    while (limit_wait(socket, SO_RCVTIMEO, deadline)) {
        memset(reply, 0, sizeof(*reply));
        ssize_t size = ds_receive(socket, reply, sizeof(*reply), 0, fd);
        reply->text[sizeof(reply->text) - 1] = '\0';
        if (size > 0)
            return true;
        if (size == 0) {
            ds_close(fd);
            errno = ECONNRESET;
            break;
        }
        /* A server that has left the request unread may still have replied. The reset comes first.
         */
        if (errno != EINTR && errno != ECONNRESET)
            break;
    }
    return false;
}

bool ds_handover_ask(const char *name, struct ds_request *request, int timeout_ms,
                     struct ds_reply *reply, int *fd, struct ucred *server, struct ds_error *error)
{
    request->magic = DS_MAGIC;
    request->format = DS_FORMAT;
    *fd = -1;
    int64_t deadline = now_ms() + timeout_ms;
    int cause = ECONNRESET;
    for (int i = 0; i < ATTEMPTS && cause == ECONNRESET; i++) {
        int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
        socklen_t size = sizeof(*server);
        bool ok = connection >= 0 && connect_until(connection, name, deadline) &&
                  (server == NULL ||
                   getsockopt(connection, SOL_SOCKET, SO_PEERCRED, server, &size) == 0) &&
                  (ds_send(connection, request, sizeof(*request), -1) || errno == EPIPE ||
                   errno == ECONNRESET) &&
                  receive_until(connection, reply, fd, deadline);
        cause = errno;
        ds_close(&connection);
        if (ok)
            return true;
    }
    errno = cause == EAGAIN ? ETIMEDOUT : cause;
    return ds_fail(error, ds_cause_of(errno), "asking the server's hand-over socket: %m");
}

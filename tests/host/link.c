#include "tests/host/link.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#include "tests/host/must.h"

static void send_all(int link, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(link, data, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            err(1, "sending to the hub");
        data += sent;
        size -= sent;
    }
}

static bool receive_all(int link, char *data, size_t size)
{
    while (size > 0) {
        ssize_t received = recv(link, data, size, 0);
        if (received < 0 && errno == EINTR)
            continue;
        if (received <= 0)
            return false;
        data += received;
        size -= received;
    }
    return true;
}

void link_send(int link, const struct message *message, const void *payload)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    send_all(link, (const char *)message, sizeof *message);
    send_all(link, payload, message->size);
    pthread_mutex_unlock(&lock);
}

bool link_receive(int link, struct message *message, char **payload)
{
    *payload = NULL;
    if (!receive_all(link, (char *)message, sizeof *message))
        return false;
    if (message->size > 0)
        *payload = must_have(malloc(message->size));
    if (receive_all(link, *payload, message->size))
        return true;
    free(*payload);
    return false;
}

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (size == 0)
        return;
    bytes->data = must_have(realloc(bytes->data, bytes->size + size));
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

#include "joblog/syslog_socket.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "adapter/message.h"

enum {
    MAX_MESSAGE = 8192 /* as much as rsyslog takes by default */
};

/* Returns the errno of a failure, or zero. */
static int send_message(int type, const char *message, size_t size)
{
    static const struct sockaddr_un address = {AF_UNIX, _PATH_LOG};
    int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    bool sent = connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
                send(fd, message, size, MSG_NOSIGNAL) >= 0;
    int error = sent ? 0 : errno;
    close(fd);
    return error;
}

void send_to_syslog(int priority, const char *format, ...)
{
    char message[MAX_MESSAGE];
    /* Without a time, journald keeps a second copy. ctime has syslog's form, in any locale. */
    char now[26] = "";
    ctime_r(&(time_t){time(NULL)}, now);
    int start =
        sprintf(message, "<%d>%.15s " MESSAGE_PREFIX, LOG_USER | priority, now + strlen("Sun "));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + start, sizeof(message) - start, format, arguments);
    va_end(arguments);
    /* Some daemons listen on a stream, where a NUL ends each message. */
    if (send_message(SOCK_DGRAM, message, strlen(message)) == EPROTOTYPE)
        send_message(SOCK_STREAM, message, strlen(message) + 1);
}

/* Messages to syslog, under shmstore's own tag. syslog(3) will not do: it waits for a stalled
 * daemon with a lock held, which libpmix takes in closelog when the server ends. */
#ifndef JOBLOG_SYSLOG_SOCKET_H
#define JOBLOG_SYSLOG_SOCKET_H

#include <syslog.h>

/* It may wait for as long as the daemon does. Without a daemon, the message is lost. */
void send_to_syslog(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

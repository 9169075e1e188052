/* Appends lines to a file or to syslog. A thread does that, so that a log which hangs holds up no
 * job. A line that cannot be written is lost, and the first such loss is reported. */
#ifndef SERVER_GLUE_LOG_WRITER_H
#define SERVER_GLUE_LOG_WRITER_H

/* `destination` is a path or "syslog". The text ends with a newline. */
void append_to_log(const char *destination, const char *text);

/* Waits a short while for the lines that are on their way. */
void drain_log(void);

#endif

/* All that the plugin ever prints: one line on stderr, with a prefix. This needs no libpmix. */
#ifndef ADAPTER_MESSAGE_H
#define ADAPTER_MESSAGE_H

#include <stdbool.h>

/* The parts of messages by which `shmstore check` knows them. */
#define MESSAGE_PREFIX "shmstore: "
#define MESSAGE_NO_BUILD "there is no usable build for"
#define MESSAGE_NO_RANK_SIDE "there is no usable rank side for"
#define MESSAGE_UNTRUSTED "root does not load the plugin"
#define MESSAGE_WRONG_BUILD "the plugin was built for"
#define MESSAGE_JOB_USES "local ranks use"
#define MESSAGE_NO_SEGMENT "has no segment"
#define MESSAGE_REGISTERED "is registered"
#define MESSAGE_THROUGH_HASH "job %s " MESSAGE_REGISTERED " through hash, because of %s"
#define MESSAGE_NOT_REBOUND "reads the segment through libpmix"

/* `verbose` wins over `quiet`: a site may have set the one, and a user the other. */
void set_message_level(bool quiet, bool verbose);

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_if_verbose(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

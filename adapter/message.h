/* All that the plugin ever prints: one line on stderr, with a prefix. */
#ifndef ADAPTER_MESSAGE_H
#define ADAPTER_MESSAGE_H

/* The parts of messages by which `shmstore check` knows them. */
#define MESSAGE_PREFIX "shmstore: "
#define MESSAGE_WRONG_BUILD "the plugin was built for"
#define MESSAGE_OTHER_RELEASE "and this rank another release"
#define MESSAGE_NOT_REBOUND "reads the segment through libpmix"

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Only under PMIX_MCA_gds_base_verbose. */
void say_if_verbose(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

/* All that the plugin ever prints: one line on stderr, starting with "shmstore: ". */
#ifndef ADAPTER_MESSAGE_H
#define ADAPTER_MESSAGE_H

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Only under PMIX_MCA_gds_base_verbose. */
void say_if_verbose(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

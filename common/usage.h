/* How the programs answer a mistake on the command line, and how they end their output. */
#ifndef COMMON_USAGE_H
#define COMMON_USAGE_H

#include <stdint.h>

enum {
    EXIT_USAGE = 2
};

__attribute__((format(printf, 1, 2))) _Noreturn void refuse_usage(const char *format, ...);

/* Refuses the option for which getopt_long has just returned `code`, if that is ':' or '?'. */
void refuse_bad_option(int code, char *const *argv);

/* Reads the value of --`option`, which may have a unit such as K, or refuses it. */
uint32_t parse_count(const char *option, const char *text, uint32_t min, uint32_t max);

/* Returns `status`, or a failure if standard output has lost anything. */
int finish_output(int status);

#endif

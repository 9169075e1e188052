#include "common/usage.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/size_text.h"

void refuse_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
    exit(EXIT_USAGE);
}

void refuse_bad_option(int code, char *const *argv)
{
    if (code == ':')
        refuse_usage("%s needs a value", argv[optind - 1]);
    if (code == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
        refuse_usage("unknown option '-%c'", optopt);
    if (code == '?')
        refuse_usage("unknown option '%s'", argv[optind - 1]);
}

uint32_t parse_count(const char *option, const char *text, uint32_t min, uint32_t max)
{
    uint64_t number;
    if (!parse_size(text, &number) || number < min || number > max)
        refuse_usage("--%s takes a whole number from %u to %u, not '%s'", option, min, max, text);
    return number;
}

int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    warn("cannot write the output");
    return EXIT_FAILURE;
}

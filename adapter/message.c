#include "adapter/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_quiet, is_verbose;

void set_message_level(bool quiet, bool verbose)
{
    is_quiet = quiet && !verbose;
    is_verbose = verbose;
}

static void print_line(const char *format, va_list arguments)
{
    char line[1024] = MESSAGE_PREFIX;
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof(line) - length - 1, format, arguments);
    /* Names and settings come from users. */
    for (; line[length] != '\0'; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length++] = '\n';
    /* One write, so that the lines of several ranks do not mix. A failure has nowhere to go. */
    (void)!write(STDERR_FILENO, line, length);
}

void say(const char *format, ...)
{
    if (is_quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void say_if_verbose(const char *format, ...)
{
    if (!is_verbose)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

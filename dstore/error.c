#include "dstore/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ds_set_error_of(struct ds_error *error, uint32_t cause, const char *format, ...)
{
    error->cause = errno == EMFILE && strstr(format, "%m") != NULL ? DS_CAUSE_DESCRIPTORS : cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof(error->text), format, arguments);
    va_end(arguments);
}

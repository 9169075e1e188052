#include "dstore/error.h"

#include <stdarg.h>
#include <stdio.h>

void ds_set_error(struct ds_error *error, uint32_t cause, const char *format, ...)
{
    error->cause = cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof(error->text), format, arguments);
    va_end(arguments);
}

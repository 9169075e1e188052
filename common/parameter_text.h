/* The text of a parameter file, read as libpmix reads it. libpmix's own parser does not say where
 * in the text a setting is, and differs between releases. This needs only libc. */
#ifndef COMMON_PARAMETER_TEXT_H
#define COMMON_PARAMETER_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define PARAMETER_BLANKS " \t\f\v"

/* Places in the text. The value ends where the setting does. */
struct setting_span {
    const char *start, *name, *name_end, *value, *end;
};

typedef void (*setting_fn)(const struct setting_span *setting, void *context);

/* Returns the contents, allocated and with a NUL behind them, or NULL with errno set. */
char *read_parameter_text(const char *path, size_t *size);

/* Returns false if the text ends within a comment. */
bool scan_parameter_text(const char *text, setting_fn visit, void *context);

/* libpmix also takes each name with its project's name in front. */
bool is_name_of(const char *typed, size_t length, const char *name);

#endif

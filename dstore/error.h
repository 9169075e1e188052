/* A failure's cause, worded where it arises and printed once by whoever handles it. */
#ifndef DSTORE_ERROR_H
#define DSTORE_ERROR_H

#include <stdbool.h>

struct ds_error {
    char text[256];
};

/* Takes printf's format, %m included. */
void ds_set_error(struct ds_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define ds_fail(...) (ds_set_error(__VA_ARGS__), false)

#endif

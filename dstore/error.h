/* A failure's cause, worded where it arises and printed once by whoever handles it. */
#ifndef DSTORE_ERROR_H
#define DSTORE_ERROR_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

/* Each kind of cause has a cure of its own. */
enum ds_cause {
    DS_CAUSE_SYSTEM, /* anything not listed below */
    DS_CAUSE_DESCRIPTORS,
    DS_CAUSE_ADDRESS_SPACE,
    DS_CAUSE_FILE_SIZE,
    DS_CAUSE_MAX_SIZE,
    DS_CAUSES /* the store's users number their own causes from here */
};

/* For a failed call that opens a descriptor. */
static inline enum ds_cause ds_cause_of(int error_number)
{
    return error_number == EMFILE ? DS_CAUSE_DESCRIPTORS : DS_CAUSE_SYSTEM;
}

struct ds_error {
    char text[252];
    uint32_t cause;
};

/* Takes printf's format, %m included. */
void ds_set_error(struct ds_error *error, uint32_t cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For `return ds_fail(...)`. */
#define ds_fail(...) (ds_set_error(__VA_ARGS__), false)

#endif

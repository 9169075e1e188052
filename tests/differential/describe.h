/* Writes keys and values to the transcript, each as a field that starts with a tab. */
#ifndef TESTS_DIFFERENTIAL_DESCRIBE_H
#define TESTS_DIFFERENTIAL_DESCRIBE_H

#include <pmix.h>

void describe_proc(const pmix_proc_t *proc);
void describe_key(const char *key);
void describe_status(pmix_status_t status);

/* The type, a space, and text that differs if any byte of the value does. */
void describe_value(const pmix_value_t *value);

/* The same once the value has crossed a socket, which rounds floating-point numbers. */
void describe_value_as_sent(const pmix_value_t *value);

/* The answer for a NULL key: LIST, then a key and a value for each entry. */
void describe_list(const pmix_value_t *value);

#endif

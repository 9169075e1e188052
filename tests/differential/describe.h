/* Writes keys and values to the transcript, each as a field that starts with a tab. */
#ifndef TESTS_DIFFERENTIAL_DESCRIBE_H
#define TESTS_DIFFERENTIAL_DESCRIBE_H

#include <pmix.h>

void describe_proc(const pmix_proc_t *proc);
void describe_key(const char *key);
void describe_scope(pmix_scope_t scope);
void describe_status(pmix_status_t status);

/* The type, a space, and text that differs if any byte of the value does. */
void describe_value(const pmix_value_t *value);

/* The answer for a NULL key: LIST, then a key and a value for each entry. */
void describe_list(const pmix_value_t *value);

/* A line for a call that writes a value is begun before the call, and ended with its status. */
void begin_write(const char *event, const pmix_proc_t *owner, const char *key, pmix_scope_t scope,
                 const pmix_value_t *value);
void end_line(pmix_status_t status);

/* A whole line, for a call of which only the status matters. */
void record_call(const char *event, pmix_status_t status);

#endif

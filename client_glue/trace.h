/* Keeps account of the gets that went to libpmix, for the parameter trace. */
#ifndef CLIENT_GLUE_TRACE_H
#define CLIENT_GLUE_TRACE_H

#include "adapter/objects.h"

/* For any thread, once libpmix has returned `status` after that time. */
void trace_get(const pmix_proc_t *proc, const char *key, const pmix_info_t info[], size_t count,
               pmix_status_t status, uint64_t nanoseconds);

/* Prints a line for each key and reason, the dearest first, and starts afresh. */
void print_trace(void);

#endif

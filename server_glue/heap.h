/* A launcher builds some 5 KiB for each rank of a job, and frees it after the registration. glibc
 * keeps those pages, and each fork of a rank then copies their page tables. */
#ifndef SERVER_GLUE_HEAP_H
#define SERVER_GLUE_HEAP_H

#include <stdint.h>

/* If the job is large, has the freed pages given back to the kernel in the seconds to come. */
void trim_heap_after_registration(uint32_t ranks);

void stop_trimming_heap(void);

#endif

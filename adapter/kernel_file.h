/* Files of one line in /proc and /sys. */
#ifndef ADAPTER_KERNEL_FILE_H
#define ADAPTER_KERNEL_FILE_H

#include <stdbool.h>
#include <stddef.h>

#define KERNEL_LIST_SIZE 4096 /* for a list of CPUs or NUMA nodes */

/* Gives the line without its end. Fails with errno set, also if the line does not fit. */
bool read_kernel_line(const char *path, char *line, size_t size);

#endif

/* Changes files that running jobs may be reading: a reader sees the old one or the new one, and a
 * failure leaves the old one. Each function returns false with errno set if it fails. */
#ifndef TOOLS_REPLACE_FILE_H
#define TOOLS_REPLACE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* A regular file keeps its owner, mode and extended attributes. The new contents are prepared in
 * the folder `scratch`, which must be on the same file system. */
bool replace_file(const char *path, const void *contents, size_t size, const char *scratch);

bool replace_link(const char *path, const char *target);

#endif

/* A whole file in memory, for reading. */
#ifndef TOOLS_MAPPED_FILE_H
#define TOOLS_MAPPED_FILE_H

#include <stddef.h>

struct mapped_file {
    void *bytes; /* NULL if the file is empty or cannot be read, and errno says why */
    size_t size;
};

struct mapped_file map_file(const char *path);
void unmap_file(struct mapped_file file);

#endif

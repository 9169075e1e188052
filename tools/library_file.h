/* What the texts in a file that holds PMIx tell of how it finds plugins, without loading it. */
#ifndef TOOLS_LIBRARY_FILE_H
#define TOOLS_LIBRARY_FILE_H

#include <stdbool.h>

struct library_file {
    bool is_old;            /* from before FIRST_RELEASE_WITH_PROJECTS */
    bool reads_user_folder; /* --disable-per-user-config-files has it ignore ~/.pmix */
};

/* Both are false for a file that does not hold PMIx. */
struct library_file read_library_file(const char *path);

#endif

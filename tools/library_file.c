#include "tools/library_file.h"

#include <string.h>

#include "tools/mapped_file.h"

static bool has_text(struct mapped_file file, const char *text)
{
    return file.bytes && memmem(file.bytes, file.size, text, strlen(text) + 1);
}

struct library_file read_library_file(const char *path)
{
    struct mapped_file file = map_file(path);
    /* An old release's search path replaces its own, for which such words can stand. */
    struct library_file library = {has_text(file, "USR_DEFAULT"),
                                   has_text(file, "/.pmix/components")};
    unmap_file(file);
    return library;
}

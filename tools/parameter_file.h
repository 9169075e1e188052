/* A PMIx parameter file with the place of each setting, so that it can be named and edited. */
#ifndef TOOLS_PARAMETER_FILE_H
#define TOOLS_PARAMETER_FILE_H

#include <stdbool.h>
#include <stddef.h>

struct setting {
    const char *name;
    const char *value;
    const char *place; /* "FILE:LINE", or "the environment" */
    size_t start, end; /* the bytes of the file that hold it, and its line if it has that alone */
};

struct parameter_file {
    const char *path;
    int error; /* the errno of reading it, or 0 */
    char *text;
    size_t size;
    struct setting *settings;
    size_t count;
    bool ends_in_comment;
};

/* A file that cannot be read has no settings, as for libpmix. The result is never freed. */
struct parameter_file parameter_file_read(const char *path);

void parameter_file_add(struct parameter_file *file, struct setting setting);

/* Returns the setting that counts, which is the last one, or NULL. */
const struct setting *parameter_file_find(const struct parameter_file *file, const char *name);

/* Returns the file's text without its settings of `name`, and with a new one at the end unless
 * `value` is NULL. */
char *parameter_file_edited(const struct parameter_file *file, const char *name, const char *value);

#endif

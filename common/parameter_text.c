#include "common/parameter_text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

enum {
    MAX_FILE_SIZE = 1 << 20
};

static char *read_text(int fd, size_t *size)
{
    char *text = malloc(MAX_FILE_SIZE + 1);
    ssize_t length = text != NULL ? read(fd, text, MAX_FILE_SIZE + 1) : -1;
    if (length < 0 || length > MAX_FILE_SIZE) {
        int error = length < 0 ? errno : EFBIG;
        free(text);
        errno = error;
        return NULL;
    }
    text[length] = '\0';
    *size = length;
    /* Freeing the whole would raise the size from which the host's malloc maps its blocks. */
    return realloc(text, length + 1) ?: text;
}

char *read_parameter_text(const char *path, size_t *size)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    char *text = read_text(fd, size);
    close(fd);
    return text;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, PARAMETER_BLANKS);
}

static const char *skip_name(const char *at)
{
    return at + strspn(at, NAME_LETTERS);
}

/* This is the form "--mca NAME VALUE". */
static struct setting_span read_option(const char *start)
{
    const char *name = skip_blanks(skip_name(start)), *value = skip_blanks(skip_name(name));
    return (struct setting_span){start, name, skip_name(name), value,
                                 value + strcspn(value, PARAMETER_BLANKS "\n")};
}

/* This is the form "NAME = VALUE". A '#' or a carriage return belongs to the value. A name without
 * a sign gives a span without a value. */
static struct setting_span read_assignment(const char *start)
{
    const char *sign = skip_blanks(skip_name(start));
    if (*sign != '=')
        return (struct setting_span){.end = sign};
    const char *value = skip_blanks(sign + 1), *end = strchrnul(value, '\n');
    while (end > value && strchr(PARAMETER_BLANKS, end[-1]))
        end--;
    return (struct setting_span){start, start, skip_name(start), value, end};
}

static bool is_mca_option(const char *at)
{
    size_t dashes = strspn(at, "-");
    return (dashes == 1 || dashes == 2) && strncmp(at + dashes, "mca", 3) == 0 &&
           strspn(at + dashes + 3, PARAMETER_BLANKS) > 0;
}

bool scan_parameter_text(const char *text, setting_fn visit, void *context)
{
    for (const char *at = text; *at;) {
        if (*at == '#' || strncmp(at, "//", 2) == 0) {
            at = strchrnul(at, '\n');
        } else if (strncmp(at, "/*", 2) == 0) {
            at = strstr(at + 2, "*/");
            if (at == NULL)
                return false;
            at += 2;
        } else if (strchr(NAME_LETTERS, *at)) {
            struct setting_span setting = is_mca_option(at) ? read_option(at) : read_assignment(at);
            if (setting.value != NULL)
                visit(&setting, context);
            at = setting.end;
        } else {
            at++;
        }
    }
    return true;
}

bool is_name_of(const char *typed, size_t length, const char *name)
{
    size_t project = strlen("pmix_");
    if (length == project + strlen(name) && strncmp(typed, "pmix_", project) == 0)
        return strncmp(typed + project, name, length - project) == 0;
    return length == strlen(name) && strncmp(typed, name, length) == 0;
}

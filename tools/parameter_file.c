#include "tools/parameter_file.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"

#define BLANKS " \t\f\v"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

enum {
    MAX_FILE_SIZE = 1 << 20
};

static int read_text(struct parameter_file *file)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno;
    ssize_t size = read(fd, file->text, MAX_FILE_SIZE + 1);
    int error = size < 0 ? errno : size > MAX_FILE_SIZE ? EFBIG : 0;
    close(fd);
    file->size = error ? 0 : size;
    file->text[file->size] = '\0';
    return error;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, BLANKS);
}

static void add_setting(struct parameter_file *file, const char *start, const char *name,
                        const char *value, const char *end)
{
    unsigned line = 1;
    const char *line_start = file->text;
    for (const char *next; (next = memchr(line_start, '\n', start - line_start)); line++)
        line_start = next + 1;

    struct setting setting = {
        .name = text_format("%.*s", (int)strspn(name, NAME_LETTERS), name),
        .value = text_format("%.*s", (int)(end - value), value),
        .place = text_format("%s:%u", file->path, line),
    };
    const char *rest = skip_blanks(end);
    if (skip_blanks(line_start) == start && (*rest == '\n' || *rest == '\0')) {
        start = line_start;
        end = rest + (*rest == '\n');
    }
    setting.start = start - file->text;
    setting.end = end - file->text;

    file->settings = reallocarray(file->settings, file->count + 1, sizeof(setting));
    if (!file->settings)
        errx(EXIT_FAILURE, "out of memory");
    file->settings[file->count++] = setting;
}

/* Each of the next three functions returns where reading goes on. */
static const char *read_block_comment(struct parameter_file *file, const char *start)
{
    const char *end = strstr(start + 2, "*/");
    file->ends_in_comment = !end;
    return end ? end + 2 : strchr(start, '\0');
}

/* This is the form "--mca NAME VALUE". */
static const char *read_option(struct parameter_file *file, const char *start)
{
    const char *name = skip_blanks(start + strspn(start, NAME_LETTERS));
    const char *value = skip_blanks(name + strspn(name, NAME_LETTERS));
    const char *end = value + strcspn(value, BLANKS "\n");
    add_setting(file, start, name, value, end);
    return end;
}

/* This is the form "NAME = VALUE". A '#' or a carriage return belongs to the value. */
static const char *read_assignment(struct parameter_file *file, const char *start)
{
    const char *sign = skip_blanks(start + strspn(start, NAME_LETTERS));
    if (*sign != '=')
        return sign;
    const char *value = skip_blanks(sign + 1), *end = strchrnul(value, '\n');
    while (end > value && strchr(BLANKS, end[-1]))
        end--;
    add_setting(file, start, start, value, end);
    return end;
}

static bool is_mca_option(const char *at)
{
    size_t dashes = strspn(at, "-");
    return (dashes == 1 || dashes == 2) && strncmp(at + dashes, "mca", 3) == 0 &&
           strspn(at + dashes + 3, BLANKS) > 0;
}

struct parameter_file parameter_file_read(const char *path)
{
    struct parameter_file file = {.path = path, .text = calloc(MAX_FILE_SIZE + 1, 1)};
    if (!file.text)
        errx(EXIT_FAILURE, "out of memory");
    file.error = read_text(&file);
    for (const char *at = file.text; *at;) {
        if (*at == '#' || strncmp(at, "//", 2) == 0)
            at = strchrnul(at, '\n');
        else if (strncmp(at, "/*", 2) == 0)
            at = read_block_comment(&file, at);
        else if (is_mca_option(at))
            at = read_option(&file, at);
        else if (strchr(NAME_LETTERS, *at))
            at = read_assignment(&file, at);
        else
            at++;
    }
    return file;
}

/* libpmix also takes each name with its project's name in front. */
static bool sets(const struct setting *setting, const char *name)
{
    size_t project = strncmp(setting->name, "pmix_", strlen("pmix_")) == 0 ? strlen("pmix_") : 0;
    return strcmp(setting->name, name) == 0 || strcmp(setting->name + project, name) == 0;
}

const struct setting *parameter_file_find(const struct parameter_file *file, const char *name)
{
    for (size_t i = file->count; i-- > 0;)
        if (sets(&file->settings[i], name))
            return &file->settings[i];
    return NULL;
}

char *parameter_file_edited(const struct parameter_file *file, const char *name, const char *value)
{
    char *kept = text_format("%s", file->text);
    for (size_t i = file->count; i-- > 0;) {
        const struct setting *setting = &file->settings[i];
        if (sets(setting, name))
            memmove(kept + setting->start, kept + setting->end, strlen(kept + setting->end) + 1);
    }
    if (!value)
        return kept;
    /* The new line never ends in CRLF, since libpmix would take the CR for a part of the value. */
    bool lacks_newline = *kept && kept[strlen(kept) - 1] != '\n';
    char *text = text_format("%s%s%s = %s\n", kept, lacks_newline ? "\n" : "", name, value);
    free(kept);
    return text;
}

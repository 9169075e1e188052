#include "tools/parameter_file.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/parameter_text.h"
#include "common/text.h"

void parameter_file_add(struct parameter_file *file, struct setting setting)
{
    file->settings = reallocarray(file->settings, file->count + 1, sizeof(setting));
    if (!file->settings)
        errx(EXIT_FAILURE, "out of memory");
    file->settings[file->count++] = setting;
}

static void add_span(const struct setting_span *span, void *context)
{
    struct parameter_file *file = context;
    const char *start = span->start, *end = span->end, *line_start = file->text;
    unsigned line = 1;
    for (const char *next; (next = memchr(line_start, '\n', start - line_start)); line++)
        line_start = next + 1;

    const char *rest = end + strspn(end, PARAMETER_BLANKS);
    if (line_start + strspn(line_start, PARAMETER_BLANKS) == start &&
        (*rest == '\n' || *rest == '\0')) {
        start = line_start;
        end = rest + (*rest == '\n');
    }
    parameter_file_add(
        file, (struct setting){
                  .name = text_format("%.*s", (int)(span->name_end - span->name), span->name),
                  .value = text_format("%.*s", (int)(span->end - span->value), span->value),
                  .place = text_format("%s:%u", file->path, line),
                  .start = start - file->text,
                  .end = end - file->text,
              });
}

struct parameter_file parameter_file_read(const char *path)
{
    struct parameter_file file = {.path = path};
    file.text = read_parameter_text(path, &file.size);
    if (!file.text) {
        file.error = errno;
        file.text = "";
    }
    file.ends_in_comment = !scan_parameter_text(file.text, add_span, &file);
    return file;
}

static bool sets(const struct setting *setting, const char *name)
{
    return is_name_of(setting->name, strlen(setting->name), name);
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

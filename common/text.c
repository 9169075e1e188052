#include "common/text.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>

size_t text_decode(const unsigned char *bytes, size_t available, uint32_t *code)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
    if (*code < 0xc0 || *code >= 0xf8 || length > available)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool text_is_utf8(const char *text, size_t length)
{
    uint32_t code;
    size_t at = 0, used;
    while (at < length &&
           (used = text_decode((const unsigned char *)text + at, length - at, &code)))
        at += used;
    return at == length;
}

bool text_is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

void text_print(FILE *out, const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t used = text_decode(bytes + at, length - at, &code);
        if (used == 0 || text_is_control(code)) {
            fprintf(out, "\\x%02x", bytes[at++]);
            continue;
        }
        if (code == '\\' || code == '"')
            fputc('\\', out);
        fwrite(bytes + at, 1, used, out);
        at += used;
    }
}

void text_print_quoted(FILE *out, const char *text, size_t length)
{
    fputc('"', out);
    text_print(out, text, length);
    fputc('"', out);
}

char **text_copy_list(char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    char **copy = calloc(count + 1, sizeof(*copy));
    if (!copy)
        errx(EXIT_FAILURE, "out of memory");
    for (size_t i = 0; i < count; i++)
        copy[i] = text_format("%s", list[i]);
    return copy;
}

char *text_escape(const char *text, size_t length)
{
    char *escaped;
    size_t size;
    FILE *out = open_memstream(&escaped, &size);
    if (out)
        text_print(out, text, length);
    if (!out || fclose(out) != 0)
        errx(EXIT_FAILURE, "out of memory");
    return escaped;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        errx(EXIT_FAILURE, "out of memory");
    return text;
}

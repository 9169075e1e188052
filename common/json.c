#include "common/json.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static _Noreturn void refuse_size(void)
{
    errx(EXIT_FAILURE, "there is not enough memory to print a value");
}

static json_object *allocated(json_object *object)
{
    if (!object)
        refuse_size();
    return object;
}

const char *json_text_in(json_object *object, const char *name)
{
    json_object *value =
        json_object_is_type(object, json_type_object) ? json_object_object_get(object, name) : NULL;
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

json_object *json_new_object(void)
{
    return allocated(json_object_new_object());
}

json_object *json_new_array(void)
{
    return allocated(json_object_new_array());
}

json_object *json_boolean(bool value)
{
    return allocated(json_object_new_boolean(value));
}

json_object *json_int(int64_t value)
{
    return allocated(json_object_new_int64(value));
}

json_object *json_uint(uint64_t value)
{
    if (value <= INT64_MAX)
        return json_int((int64_t)value);
    /* json-c has unsigned numbers only from 0.14 on, but prints any text that a double is given. */
    char text[32];
    snprintf(text, sizeof(text), "%" PRIu64, value);
    return allocated(json_object_new_double_s((double)value, text));
}

json_object *json_double(double value)
{
    /* json-c's own 17 digits would show 0.1 as 0.10000000000000001. */
    char text[32];
    snprintf(text, sizeof(text), "%.15g", value);
    return isfinite(value) ? allocated(json_object_new_double_s(value, text)) : NULL;
}

json_object *json_string(const char *text)
{
    return text ? json_string_n(text, strlen(text)) : NULL;
}

json_object *json_string_n(const char *text, size_t length)
{
    return allocated(length < INT_MAX ? json_object_new_string_len(text, (int)length) : NULL);
}

json_object *json_hex(const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char *text = malloc(2 * size + 1);
    if (!text)
        refuse_size();
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        text[2 * i] = digits[byte >> 4];
        text[2 * i + 1] = digits[byte & 15];
    }
    json_object *hex = json_string_n(text, 2 * size);
    free(text);
    return hex;
}

json_object *json_set(json_object *object, const char *name, json_object *value)
{
    if (json_object_object_add(object, name, value) != 0)
        refuse_size();
    return value;
}

json_object *json_append(json_object *array, json_object *value)
{
    if (json_object_array_add(array, value) != 0)
        refuse_size();
    return value;
}

static const char *serialize(json_object *value, size_t *length)
{
    const int flags =
        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    /* json-c leaves out a string that does not fit its buffer, and only errno tells of that. */
    errno = 0;
    const char *text = json_object_to_json_string_length(value, flags, length);
    if (!text || errno == ENOMEM || errno == EFBIG)
        refuse_size();
    return text;
}

/* json-c escapes only ASCII's controls, so the other characters that need it are escaped here.
 * Each line after the first gets `indent`. Without one, the lines are joined. */
static void print_escaped(FILE *out, json_object *value, const char *indent)
{
    size_t length, used;
    const char *text = serialize(value, &length);
    for (size_t at = 0; at < length; at += used ? used : 1) {
        uint32_t code;
        used = text_decode((const unsigned char *)text + at, length - at, &code);
        if (used == 0) {
            fputs("\\ufffd", out);
        } else if (code == '\n' && indent) {
            fprintf(out, "\n%s", indent);
        } else if (code == '\n') {
            fputs(text[at - 1] == ',' ? " " : "", out);
            used += strspn(text + at + 1, " ");
        } else if (text_is_control(code)) {
            fprintf(out, "\\u%04" PRIx32, code);
        } else {
            fwrite_unlocked(text + at, 1, used, out);
        }
    }
    json_object_put(value);
}

void json_print(FILE *out, json_object *value)
{
    print_escaped(out, value, "");
    fputc('\n', out);
}

void json_print_inline(FILE *out, json_object *value)
{
    print_escaped(out, value, NULL);
}

void json_stream_append(struct json_stream *stream, json_object *value)
{
    fputs(stream->count++ == 0 ? "[\n  " : ",\n  ", stream->out);
    print_escaped(stream->out, value, "  ");
}

void json_stream_close(struct json_stream *stream)
{
    fputs(stream->count == 0 ? "[]\n" : "\n]\n", stream->out);
}

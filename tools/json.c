#include "tools/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tools/text.h"

static void write_quoted(FILE *out, const char *text, size_t length)
{
    fputc('"', out);
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t used = text_decode((const unsigned char *)text + at, length - at, &code);
        if (used == 0)
            fputs("\\ufffd", out);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (char)code);
        else if (text_is_control(code))
            fprintf(out, "\\u%04" PRIx32, code);
        else
            fwrite(text + at, 1, used, out);
        at += used ? used : 1;
    }
    fputc('"', out);
}

static void new_line(struct json *json)
{
    if (!json->one_line)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_value(struct json *json, const char *name)
{
    if (json->depth > 0) {
        if (json->has_members)
            fputs(json->one_line ? ", " : ",", json->out);
        new_line(json);
    }
    json->has_members = true;
    if (name) {
        write_quoted(json->out, name, strlen(name));
        fputs(": ", json->out);
    }
}

static void open_bracket(struct json *json, const char *name, char bracket)
{
    begin_value(json, name);
    fputc(bracket, json->out);
    json->depth++;
    json->has_members = false;
}

static void close_bracket(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_members)
        new_line(json);
    fputc(bracket, json->out);
    json->has_members = true;
    if (json->depth == 0)
        new_line(json);
}

void json_begin_object(struct json *json, const char *name)
{
    open_bracket(json, name, '{');
}

void json_end_object(struct json *json)
{
    close_bracket(json, '}');
}

void json_begin_array(struct json *json, const char *name)
{
    open_bracket(json, name, '[');
}

void json_end_array(struct json *json)
{
    close_bracket(json, ']');
}

void json_string(struct json *json, const char *name, const char *text)
{
    if (text)
        json_string_n(json, name, text, strlen(text));
    else
        json_null(json, name);
}

void json_string_n(struct json *json, const char *name, const char *text, size_t length)
{
    begin_value(json, name);
    write_quoted(json->out, text, length);
}

void json_hex(struct json *json, const char *name, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    begin_value(json, name);
    fputc('"', json->out);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        fputc_unlocked(digits[byte >> 4], json->out);
        fputc_unlocked(digits[byte & 15], json->out);
    }
    fputc('"', json->out);
}

void json_int(struct json *json, const char *name, int64_t value)
{
    begin_value(json, name);
    fprintf(json->out, "%" PRId64, value);
}

void json_uint(struct json *json, const char *name, uint64_t value)
{
    begin_value(json, name);
    fprintf(json->out, "%" PRIu64, value);
}

void json_double(struct json *json, const char *name, double value)
{
    if (!isfinite(value)) {
        json_null(json, name);
        return;
    }
    begin_value(json, name);
    fprintf(json->out, "%.15g", value);
}

void json_bool(struct json *json, const char *name, bool value)
{
    begin_value(json, name);
    fputs(value ? "true" : "false", json->out);
}

void json_null(struct json *json, const char *name)
{
    begin_value(json, name);
    fputs("null", json->out);
}

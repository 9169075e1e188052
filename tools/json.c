#include "tools/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Returns the length of the UTF-8 sequence at `bytes`, or 0 if it is cut off, overlong,
 * a surrogate or beyond Unicode. */
static size_t decode_utf8(const unsigned char *bytes, size_t available, uint32_t *code)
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

/* JSON allows DEL and the C1 controls unescaped, but a terminal would act on them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

static void write_quoted(FILE *out, const char *text, size_t length)
{
    fputc('"', out);
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t used = decode_utf8((const unsigned char *)text + at, length - at, &code);
        if (used == 0)
            fputs("\\ufffd", out);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (char)code);
        else if (is_control(code))
            fprintf(out, "\\u%04" PRIx32, code);
        else
            fwrite(text + at, 1, used, out);
        at += used ? used : 1;
    }
    fputc('"', out);
}

static void new_line(struct json *json)
{
    fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_value(struct json *json, const char *name)
{
    if (json->depth > 0) {
        if (json->has_members)
            fputc(',', json->out);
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
        fputc('\n', json->out);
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

/* A streaming JSON writer: indented output, no allocation.
 * Each call takes the member's name, or NULL for an array's element or the outermost value. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Start with `struct json json = {.out = stdout};`. Write errors stay in the stream, for ferror. */
struct json {
    FILE *out;
    bool one_line; /* with no newline at the end either */
    int depth;
    bool has_members; /* in the innermost open object or array */
};

void json_begin_object(struct json *json, const char *name);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *name);
void json_end_array(struct json *json);

/* Control characters are escaped, and each byte that is not valid UTF-8 becomes U+FFFD.
 * A NULL text is written as null. */
void json_string(struct json *json, const char *name, const char *text);
void json_string_n(struct json *json, const char *name, const char *text, size_t length);
void json_hex(struct json *json, const char *name, const void *bytes, size_t size);

void json_int(struct json *json, const char *name, int64_t value);
void json_uint(struct json *json, const char *name, uint64_t value);
/* NaN and the infinities, which JSON lacks, are written as null. */
void json_double(struct json *json, const char *name, double value);
void json_bool(struct json *json, const char *name, bool value);
void json_null(struct json *json, const char *name);

#endif

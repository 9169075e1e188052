/* Building json-c objects and printing them. The programs use this, and the plugin does not.
 * A NULL object is JSON's null. Every function ends the program when memory runs out. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Returns NULL unless the object has such a string. */
const char *json_text_in(json_object *object, const char *name);

json_object *json_new_object(void);
json_object *json_new_array(void);
json_object *json_boolean(bool value);
json_object *json_int(int64_t value);
json_object *json_uint(uint64_t value);
/* JSON lacks NaN and the infinities, so they become null. */
json_object *json_double(double value);
/* A NULL text becomes null. */
json_object *json_string(const char *text);
json_object *json_string_n(const char *text, size_t length);
json_object *json_hex(const void *bytes, size_t size);

/* The container takes over `value`, which is returned so that it can be filled afterwards. */
json_object *json_set(json_object *object, const char *name, json_object *value);
json_object *json_append(json_object *array, json_object *value);

/* These print `value` and release it. The output is safe for a terminal: controls are escaped, and
 * each byte that is not valid UTF-8 becomes U+FFFD. Write errors stay in the stream, for ferror. */
void json_print(FILE *out, json_object *value);
void json_print_inline(FILE *out, json_object *value);

/* An array that is printed one element at a time, so that it never has to fit in memory. */
struct json_stream {
    FILE *out;
    size_t count;
};

void json_stream_append(struct json_stream *stream, json_object *value);
void json_stream_close(struct json_stream *stream);

#endif

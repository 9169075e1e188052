/* Text from elsewhere, made safe for a terminal. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Returns the length of the UTF-8 sequence at `bytes`, or 0 if it is cut off, overlong,
 * a surrogate or beyond Unicode. */
size_t text_decode(const unsigned char *bytes, size_t available, uint32_t *code);

bool text_is_utf8(const char *text, size_t length);

/* Whether a terminal may act on the character, break the line or reorder what follows. */
bool text_is_control(uint32_t code);

/* UTF-8 stays as it is. The bytes of a control or of a bad sequence become \xNN, and a backslash
 * or a double quote gets a backslash. */
void text_print(FILE *out, const char *text, size_t length);
void text_print_quoted(FILE *out, const char *text, size_t length);

/* These allocate their result, or end the program. A list ends with NULL. */
char **text_copy_list(char *const *list);
char *text_escape(const char *text, size_t length);
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);

#endif

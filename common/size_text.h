/* Sizes as people type them. */
#ifndef COMMON_SIZE_TEXT_H
#define COMMON_SIZE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Reads "4096", "16k", "64 MB" or "1.5GiB". K, M, G and T are powers of 1,024, in either case.
 * A fraction needs one of them, and is rounded down to whole bytes.
 * Anything else, and a size beyond 64 bits, returns false and leaves `size` alone. */
bool parse_size(const char *text, uint64_t *size);

#endif

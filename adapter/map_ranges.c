#include "adapter/map_ranges.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAP_START "pmix["

enum {
    MAX_DIGITS = 9, /* libpmix counts in an int */
};

/* What surrounds each number of a range. */
struct pattern {
    const char *prefix, *suffix;
    int prefix_length, suffix_length;
    int width; /* or 0 for no padding */
};

static bool skip(const char **next, char expected)
{
    bool found = **next == expected;
    *next += found;
    return found;
}

static bool take_number(const char **next, int most_digits, int *number)
{
    size_t digits = strspn(*next, "0123456789");
    if (digits == 0 || digits > (size_t)most_digits || (digits > 1 && **next == '0'))
        return false;
    *number = (int)strtol(*next, NULL, 10);
    *next += digits;
    return true;
}

/* Takes a list like "1-3,7". */
static bool write_ranges(FILE *out, const char **next, struct pattern pattern)
{
    int most_digits = pattern.width != 0 ? pattern.width : MAX_DIGITS;
    const char *separator = "";
    do {
        int first, last;
        if (!take_number(next, most_digits, &first))
            return false;
        last = first;
        if (skip(next, '-') && !(take_number(next, most_digits, &last) && first <= last))
            return false;
        for (int number = first; number <= last; number++, separator = ",") {
            /* Ranks are many, and the long format would slow down their registration. */
            int written = pattern.width == 0
                              ? fprintf(out, "%s%d", separator, number)
                              : fprintf(out, "%s%.*s%0*d%.*s", separator, pattern.prefix_length,
                                        pattern.prefix, pattern.width, number,
                                        pattern.suffix_length, pattern.suffix);
            if (written < 0)
                return false;
        }
    } while (skip(next, ','));
    return true;
}

static bool write_ranks_of_node(FILE *out, const char **next)
{
    return write_ranges(out, next, (struct pattern){0});
}

/* Takes a plain name, or one like "n[2:1-3,7]b". */
static bool write_hostnames(FILE *out, const char **next)
{
    struct pattern pattern = {.prefix = *next, .prefix_length = (int)strcspn(*next, "[],")};
    *next += pattern.prefix_length;
    if (!skip(next, '['))
        return fprintf(out, "%.*s", pattern.prefix_length, pattern.prefix) > 0;
    const char *end = strchr(*next, ']');
    if (end == NULL || !take_number(next, 1, &pattern.width) || pattern.width == 0 ||
        !skip(next, ':'))
        return false;
    pattern.suffix = end + 1;
    pattern.suffix_length = (int)strcspn(pattern.suffix, "[],");
    if (!write_ranges(out, next, pattern) || *next != end)
        return false;
    *next = pattern.suffix + pattern.suffix_length;
    return true;
}

static char *expand(const char *map, bool (*write_element)(FILE *, const char **), char separator)
{
    char *text = NULL;
    size_t size;
    FILE *out;
    if (strncmp(map, MAP_START, strlen(MAP_START)) != 0 ||
        (out = open_memstream(&text, &size)) == NULL)
        return NULL;
    const char *next = map + strlen(MAP_START);
    bool ok = write_element(out, &next);
    while (ok && skip(&next, separator))
        ok = fputc(separator, out) != EOF && write_element(out, &next);
    if (fclose(out) == 0 && ok && strcmp(next, "]") == 0)
        return text;
    free(text);
    return NULL;
}

char *expand_node_ranges(const char *map)
{
    return expand(map, write_hostnames, ',');
}

char *expand_rank_ranges(const char *map)
{
    return expand(map, write_ranks_of_node, ';');
}

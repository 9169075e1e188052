#include "adapter/maps.h"

#include "src/mca/pcompress/pcompress.h"
#include "src/mca/preg/preg.h"

#include "adapter/map_ranges.h"

#define RAW_PREFIX "raw:"
#define ZLIB_PREFIX "blob:\0component=zlib:\0size="
#define ZLIB_PREFIX_SIZE (sizeof(ZLIB_PREFIX) - 1)

struct map_kind {
    char *(*expand_ranges)(const char *map);
    pmix_status_t (*parse)(const char *map, char ***elements);
    char separator;
};

/* After the prefix come the size in decimal, a colon, a NUL and the bytes. */
static char *inflate_map(pmix_byte_object_t map)
{
    const char *size_text = map.bytes + ZLIB_PREFIX_SIZE;
    size_t left = map.size - ZLIB_PREFIX_SIZE, length = strnlen(size_text, left);
    if (length == left)
        return NULL;
    size_t size = strtoul(size_text, NULL, 10);
    char *text = NULL;
    bool whole = size > sizeof(uint32_t) && size < left - length &&
                 pmix_compress.decompress_string(&text, (uint8_t *)size_text + length + 1, size);
    return whole ? text : NULL;
}

static char *join(char *const elements[], char separator)
{
    size_t size = 1;
    for (size_t i = 0; elements[i] != NULL; i++)
        size += strlen(elements[i]) + 1;
    char *text = malloc(size), *end = text;
    for (size_t i = 0; text != NULL && elements[i] != NULL; i++) {
        if (i > 0)
            *end++ = separator;
        end = stpcpy(end, elements[i]);
    }
    return text;
}

/* libpmix's parsers take a time that grows with the square of the number of nodes, so they get only
 * the encodings that we do not know. */
static char *expand(pmix_byte_object_t map, struct map_kind kind)
{
    if (map.bytes == NULL)
        return NULL;
    if (strncmp(map.bytes, RAW_PREFIX, strlen(RAW_PREFIX)) == 0)
        return strdup(map.bytes + strlen(RAW_PREFIX));
    if (strchr(map.bytes, '[') == NULL && strchr(map.bytes, ':') == NULL)
        return strdup(map.bytes);
    if (map.size > ZLIB_PREFIX_SIZE && memcmp(map.bytes, ZLIB_PREFIX, ZLIB_PREFIX_SIZE) == 0)
        return inflate_map(map);

    char **elements = NULL, *text = kind.expand_ranges(map.bytes);
    if (text == NULL && kind.parse(map.bytes, &elements) == PMIX_SUCCESS && elements != NULL &&
        *elements != NULL)
        text = join(elements, kind.separator);
    PMIX_ARGV_FREE(elements);
    return text;
}

static char *map_text(const pmix_value_t *map, struct map_kind kind)
{
#ifdef PMIX_REGEX2
    if (map->type == PMIX_REGEX2 && map->data.regex2 != NULL) {
        char *decoded = NULL, *text = NULL;
        if (pmix_preg.parse_regex(map->data.regex2, NULL, 0, &decoded) == PMIX_SUCCESS)
            text = expand((pmix_byte_object_t){decoded, 0}, kind);
        free(decoded);
        return text;
    }
#endif
    if (map->type == PMIX_STRING)
        return expand((pmix_byte_object_t){map->data.string, 0}, kind);
    return map->type == PMIX_REGEX ? expand(map->data.bo, kind) : NULL;
}

char *node_map_text(const pmix_value_t *map)
{
    return map_text(map, (struct map_kind){expand_node_ranges, pmix_preg.parse_nodes, ','});
}

char *process_map_text(const pmix_value_t *map)
{
    return map_text(map, (struct map_kind){expand_rank_ranges, pmix_preg.parse_procs, ';'});
}

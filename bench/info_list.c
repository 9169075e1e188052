#include "bench/info_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "bench/run.h"

enum {
    CHUNK_SIZE = 16 << 20,
    ALIGNMENT = 16,
};

static struct chunk {
    struct chunk *previous;
    size_t size, used;
    _Alignas(ALIGNMENT) char bytes[];
} * newest;

static void *allocate(size_t size)
{
    size = roundup(size, ALIGNMENT);
    if (!newest || size > newest->size - newest->used) {
        struct chunk header = {newest, MAX(size, CHUNK_SIZE), 0};
        newest = scratch_alloc(sizeof(header) + header.size);
        *newest = header;
    }
    newest->used += size;
    return newest->bytes + newest->used - size;
}

struct info_list info_list_create(size_t capacity)
{
    return (struct info_list){allocate(capacity * sizeof(pmix_info_t)), 0, capacity};
}

void info_lists_free(void)
{
    while (newest) {
        struct chunk *chunk = newest;
        newest = chunk->previous;
        scratch_free(chunk, sizeof(*chunk) + chunk->size);
    }
}

void info_add(struct info_list *list, const char *key, pmix_value_t value)
{
    if (list->count == list->capacity)
        fail("there is no room for %s in the job's description", key);
    pmix_info_t *info = &list->items[list->count++];
    memcpy(info->key, key, strlen(key) + 1);
    info->value = value;
}

void info_add_uint16(struct info_list *list, const char *key, uint16_t number)
{
    info_add(list, key, (pmix_value_t){PMIX_UINT16, .data.uint16 = number});
}

void info_add_uint32(struct info_list *list, const char *key, uint32_t number)
{
    info_add(list, key, (pmix_value_t){PMIX_UINT32, .data.uint32 = number});
}

void info_add_rank(struct info_list *list, const char *key, pmix_rank_t rank)
{
    info_add(list, key, (pmix_value_t){PMIX_PROC_RANK, .data.rank = rank});
}

void info_add_bool(struct info_list *list, const char *key, bool flag)
{
    info_add(list, key, (pmix_value_t){PMIX_BOOL, .data.flag = flag});
}

void info_add_string(struct info_list *list, const char *key, const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    size_t size = strlen(text) + 1;
    info_add(list, key,
             (pmix_value_t){PMIX_STRING, .data.string = memcpy(allocate(size), text, size)});
}

void info_add_regex(struct info_list *list, const char *key, const char *regex)
{
    /* A regex may be binary, and only libpmix can tell its length. */
    pmix_value_t loaded = {0};
    must(PMIx_Value_load(&loaded, regex, PMIX_REGEX), "PMIx_Value_load");
    pmix_value_t value = loaded;
    value.data.bo.bytes =
        memcpy(allocate(loaded.data.bo.size + 1), loaded.data.bo.bytes, loaded.data.bo.size);
    info_add(list, key, value);
    PMIX_VALUE_DESTRUCT(&loaded);
}

static void add_array(struct info_list *list, const char *key, pmix_data_array_t array)
{
    pmix_data_array_t *copy = allocate(sizeof(array));
    *copy = array;
    info_add(list, key, (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = copy});
}

void info_add_list(struct info_list *list, const char *key, struct info_list inner)
{
    add_array(list, key, (pmix_data_array_t){PMIX_INFO, inner.count, inner.items});
}

pmix_proc_t *info_add_procs(struct info_list *list, const char *key, size_t count)
{
    pmix_proc_t *procs = allocate(count * sizeof(*procs));
    add_array(list, key, (pmix_data_array_t){PMIX_PROC, count, procs});
    return procs;
}

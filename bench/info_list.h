/* Arrays of pmix_info_t that lie outside the heap. A launcher's description of a large job takes
 * gigabytes, and what malloc kept of them would count as the server's memory. */
#ifndef BENCH_INFO_LIST_H
#define BENCH_INFO_LIST_H

#include <pmix.h>

struct info_list {
    pmix_info_t *items;
    size_t count, capacity;
};

struct info_list info_list_create(size_t capacity);
/* Frees every list, and everything that was added to one. */
void info_lists_free(void);

/* The value is not copied deeply. */
void info_add(struct info_list *list, const char *key, pmix_value_t value);
void info_add_uint16(struct info_list *list, const char *key, uint16_t number);
void info_add_uint32(struct info_list *list, const char *key, uint32_t number);
void info_add_rank(struct info_list *list, const char *key, pmix_rank_t rank);
void info_add_bool(struct info_list *list, const char *key, bool flag);
__attribute__((format(printf, 3, 4))) void info_add_string(struct info_list *list, const char *key,
                                                           const char *format, ...);
void info_add_regex(struct info_list *list, const char *key, const char *regex);
void info_add_list(struct info_list *list, const char *key, struct info_list inner);
/* Returns the array's zeroed elements, for the caller to fill. */
pmix_proc_t *info_add_procs(struct info_list *list, const char *key, size_t count);

#endif

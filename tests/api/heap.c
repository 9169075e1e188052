#include "tests/api/heap.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

_Thread_local unsigned long heap_calls;
_Thread_local unsigned long heap_limit = ULONG_MAX;

static bool granted(void)
{
    return ++heap_calls <= heap_limit;
}

EXPORTED void *malloc(size_t size)
{
    return granted() ? __libc_malloc(size) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return granted() ? __libc_calloc(count, size) : NULL;
}

EXPORTED void *realloc(void *block, size_t size)
{
    return granted() ? __libc_realloc(block, size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return granted() ? __libc_memalign(alignment, size) : NULL;
}

/* Preloaded: takes nearly all of the address space before main, and says how much. */
#include <stdio.h>
#include <sys/mman.h>

__attribute__((constructor)) static void reserve(void)
{
    const size_t tebibyte = (size_t)1 << 40;
    unsigned count = 0;
    while (mmap(NULL, tebibyte, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) !=
           MAP_FAILED)
        count++;
    printf("reserved %u TiB\n", count);
}

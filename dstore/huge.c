#include "dstore/huge.h"

#include <errno.h>
#include <stddef.h>
#include <sys/param.h>
#include <unistd.h>

void *ds_map_file(int fd, uint64_t size, int protection)
{
    if (size < DS_HUGE_PAGE)
        return mmap(NULL, size, protection, MAP_SHARED, fd, 0);

    size = roundup(size, (uint64_t)getpagesize());
    char *room = mmap(NULL, size + DS_HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return MAP_FAILED;
    uint64_t before = -(uintptr_t)room % DS_HUGE_PAGE;
    char *base = mmap(room + before, size, protection, MAP_SHARED | MAP_FIXED, fd, 0);
    if (base == MAP_FAILED) {
        int cause = errno;
        munmap(room, size + DS_HUGE_PAGE);
        errno = cause;
        return MAP_FAILED;
    }
    if (before != 0)
        munmap(room, before);
    munmap(base + size, DS_HUGE_PAGE - before);
    return base;
}

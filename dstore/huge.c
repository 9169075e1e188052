#include "dstore/huge.h"

#include <stddef.h>
#include <sys/param.h>
#include <unistd.h>

/* Gives aligned address space for a mapping to replace, or MAP_FAILED. */
static char *reserve(uint64_t size)
{
    size = roundup(size, (uint64_t)getpagesize());
    char *room = mmap(NULL, size + DS_HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return room;
    uint64_t before = -(uintptr_t)room % DS_HUGE_PAGE;
    if (before != 0)
        munmap(room, before);
    munmap(room + before + size, DS_HUGE_PAGE - before);
    return room + before;
}

void *ds_map_file(int fd, uint64_t size, int protection)
{
    if (size < DS_HUGE_PAGE)
        return mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    char *room = reserve(size);
    /* After a failure the room is not unmapped: the kernel may have done so, and given it away. */
    return room != MAP_FAILED ? mmap(room, size, protection, MAP_SHARED | MAP_FIXED, fd, 0) : room;
}

void *ds_remap_file(void *base, uint64_t old_size, uint64_t size)
{
    if (size < DS_HUGE_PAGE || size <= old_size)
        return mremap(base, old_size, size, MREMAP_MAYMOVE);
    char *room = reserve(size);
    return room != MAP_FAILED ? mremap(base, old_size, size, MREMAP_MAYMOVE | MREMAP_FIXED, room)
                              : room;
}

#include "dstore/huge.h"

#include <stddef.h>

/* Gives aligned address space for a mapping to replace, or MAP_FAILED. */
static char *reserve(uint64_t size)
{
    size = ds_whole_pages(size);
    char *room =
        mmap(NULL, size + ds_huge_page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return room;
    uint64_t before = -(uintptr_t)room % ds_huge_page_size();
    if (before != 0)
        munmap(room, before);
    munmap(room + before + size, ds_huge_page_size() - before);
    return room + before;
}

void *ds_map_file(int fd, uint64_t size, int protection)
{
    if (fd < 0)
        return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (size < ds_huge_page_size())
        return mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    char *room = reserve(size);
    /* After a failure the room is not unmapped: the kernel may have done so, and given it away. */
    return room != MAP_FAILED ? mmap(room, size, protection, MAP_SHARED | MAP_FIXED, fd, 0) : room;
}

void *ds_remap_file(void *base, uint64_t old_size, uint64_t size)
{
    if (size < ds_huge_page_size() || size <= old_size)
        return mremap(base, old_size, size, MREMAP_MAYMOVE);
    char *room = reserve(size);
    return room != MAP_FAILED ? mremap(base, old_size, size, MREMAP_MAYMOVE | MREMAP_FIXED, room)
                              : room;
}

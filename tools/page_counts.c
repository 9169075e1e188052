#include "tools/page_counts.h"

#include <numaif.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    BATCH = 512
};

/* The kernel tells only of pages that this process has touched. */
static void add_batch(struct page_counts *page_counts, const char *start, size_t pages)
{
    size_t page_size = getpagesize(), count = 0;
    unsigned char in_memory[BATCH];
    void *touched[BATCH];
    int nodes[BATCH];
    if (mincore((void *)start, pages * page_size, in_memory) != 0)
        memset(in_memory, 1, pages);
    for (size_t i = 0; i < pages; i++) {
        if (in_memory[i] & 1) {
            touched[count] = (void *)(start + i * page_size);
            (void)*(volatile const char *)touched[count++];
        }
    }

    bool told = move_pages(0, count, touched, NULL, nodes, 0) == 0;
    for (size_t i = 0; i < count; i++) {
        if (told && nodes[i] >= 0 && nodes[i] < MAX_NUMA_NODES)
            page_counts->on_node[nodes[i]]++;
        else
            page_counts->unknown++;
    }
}

/* mincore alone will not do: to a process that may not write the file, it shows holes as pages. */
void count_pages_by_node(struct page_counts *page_counts, int fd, struct ds_segment segment)
{
    const off_t page_size = getpagesize(), size = (off_t)segment.size;
    for (off_t at = 0; (at = lseek(fd, at, SEEK_DATA)) >= 0 && at < size;) {
        off_t hole = lseek(fd, at, SEEK_HOLE);
        if (hole <= at)
            return;
        while (at < MIN(hole, size)) {
            off_t pages = MIN(BATCH, howmany(MIN(hole, size) - at, page_size));
            add_batch(page_counts, (const char *)segment.header + at, pages);
            at += pages * page_size;
        }
    }
}

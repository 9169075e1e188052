/* The sizes of this machine's pages and cache lines. */
#ifndef DSTORE_MACHINE_H
#define DSTORE_MACHINE_H

#include <stdint.h>
#include <sys/param.h>
#include <unistd.h>

/* Only speed depends on this being right. */
#define DS_CACHE_LINE 64

static inline uint64_t ds_page_size(void)
{
    return (uint64_t)getpagesize();
}

static inline uint64_t ds_whole_pages(uint64_t size)
{
    return roundup(size, ds_page_size());
}

/* A huge page takes the place of one page table, whose entries have 8 bytes. That makes 2 MiB from
 * pages of 4 KiB, and 512 MiB from pages of 64 KiB. */
static inline uint64_t ds_huge_page_size(void)
{
    return ds_page_size() / sizeof(uint64_t) * ds_page_size();
}

#endif

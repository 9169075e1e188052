/* Huge pages. In a large segment they spare a lookup most of its page-table walk, and the readers
 * most of their page faults. They are asked for, and never relied on. */
#ifndef DSTORE_HUGE_H
#define DSTORE_HUGE_H

#include <stdint.h>
#include <sys/mman.h>

#include "dstore/machine.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1 */
#endif

/* As mmap of a whole shared file, and as mremap, but to an address where huge pages fit. Without a
 * descriptor, the memory is private. */
void *ds_map_file(int fd, uint64_t size, int protection);
void *ds_remap_file(void *base, uint64_t old_size, uint64_t size);

#endif

#include "dstore/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#if HAVE_LIBURING
#include <liburing.h>
#endif

#include "dstore/descriptor.h"
#include "dstore/huge.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 */
#endif

enum {
    MIN_STRETCH = 16 << 10,
    MAX_STRETCH = 512 << 10,
};

enum operation {
    SEED,
    COLLAPSE,
    ALLOCATE,
    OPERATIONS
};

static uint64_t stretch_end(const struct ds_pages *pages, uint64_t from, uint64_t limit)
{
    if (pages->huge_wanted && from >= ds_huge_page_size())
        return MIN(roundup(from + 1, ds_huge_page_size()), limit);
    return MIN(ds_whole_pages(from + MIN(MAX(from / 8, MIN_STRETCH), MAX_STRETCH)), limit);
}

static uint64_t huge_start(uint64_t offset)
{
    return offset / ds_huge_page_size() * ds_huge_page_size();
}

/* The kernel makes a huge page out of one or more small ones, on their NUMA node. */
static bool make_huge(const struct ds_replica *replica, uint64_t from, uint64_t to)
{
    for (uint64_t at = huge_start(from); at < huge_start(to); at += ds_huge_page_size())
        if (fallocate(replica->fd, 0, (off_t)at, 1) != 0 ||
            madvise(replica->base + at, ds_huge_page_size(), MADV_COLLAPSE) != 0)
            return false;
    return true;
}

static bool allocate(const struct ds_replica *replica, uint64_t from, uint64_t to,
                     struct ds_error *error)
{
    /* An interrupted fallocate undoes its work, so a long one might never finish. */
    while (from < to) {
        uint64_t size = MIN(to - from, MAX_STRETCH);
        if (replica->fd < 0 || fallocate(replica->fd, 0, (off_t)from, (off_t)size) == 0) {
            from += size;
        } else if (errno != EINTR) {
            return ds_fail(error, DS_CAUSE_SYSTEM, "allocating shared memory beyond %llu bytes: %m",
                           (unsigned long long)from);
        }
    }
    return true;
}

#if HAVE_LIBURING
static void close_ring(struct ds_pages *pages)
{
    if (pages->ring != NULL)
        io_uring_queue_exit(pages->ring);
    free(pages->ring);
    pages->ring = NULL;
    pages->ring_from = 0;
    pages->in_flight = 0;
}

static bool open_ring(struct ds_pages *pages, unsigned replicas)
{
    struct ds_error unreported;
    struct io_uring *ring = malloc(sizeof(*ring));
    if (ring != NULL && io_uring_queue_init(OPERATIONS * replicas, ring, 0) == 0) {
        pages->ring = ring;
        if (ds_descriptor_affordable(ring->ring_fd, &unreported))
            return true;
    } else {
        free(ring);
    }
    close_ring(pages);
    return false;
}

/* The same calls as make_huge and allocate. */
static void order_replica(const struct ds_pages *pages, const struct ds_replica *replica,
                          uint64_t from, uint64_t to)
{
    uint64_t huge_size = pages->huge_wanted ? huge_start(to) - huge_start(from) : 0;
    struct io_uring_sqe *entries[OPERATIONS];
    for (int i = 0; i < OPERATIONS; i++)
        entries[i] = io_uring_get_sqe(pages->ring);
    io_uring_prep_fallocate(entries[SEED], replica->fd, 0, (off_t)from, 1);
    io_uring_prep_madvise(entries[COLLAPSE], replica->base + huge_start(from), (off_t)huge_size,
                          MADV_COLLAPSE);
    io_uring_prep_fallocate(entries[ALLOCATE], replica->fd, 0, (off_t)from, (off_t)(to - from));
    for (int i = 0; i < OPERATIONS; i++) {
        entries[i]->user_data = i;
        /* In order, and the next one runs even if this one fails. */
        io_uring_sqe_set_flags(entries[i], i != ALLOCATE ? IOSQE_IO_HARDLINK : 0);
    }
}

static void order_next_stretch(struct ds_pages *pages, const struct ds_replica *replicas,
                               unsigned count)
{
    uint64_t from = pages->ready, to = stretch_end(pages, from, replicas->size);
    if (from == to || (pages->ring == NULL && !open_ring(pages, count)))
        return;
    for (unsigned i = 0; i < count; i++)
        order_replica(pages, &replicas[i], from, to);
    int submitted = io_uring_submit(pages->ring);
    pages->in_flight = submitted > 0 ? (unsigned)submitted : 0;
    bool whole = pages->in_flight == OPERATIONS * count;
    pages->ordered = whole ? to : from;
    if (!whole)
        ds_pages_stop_ring(pages);
}

/* Whatever the ring fails to do, the plain calls try again, and they report the cause. */
void ds_pages_settle(struct ds_pages *pages)
{
    bool ok = true;
    while (pages->in_flight > 0) {
        struct io_uring_cqe *done;
        int result = io_uring_wait_cqe(pages->ring, &done);
        if (result == -EINTR)
            continue;
        if (result != 0) {
            ok = false;
            break;
        }
        ok &= done->res == 0 || done->user_data != ALLOCATE;
        pages->huge_wanted &= done->res == 0;
        io_uring_cqe_seen(pages->ring, done);
        pages->in_flight--;
    }
    if (ok)
        pages->ready = MAX(pages->ready, pages->ordered);
    else
        close_ring(pages);
    pages->ordered = 0;
}

void ds_pages_stop_ring(struct ds_pages *pages)
{
    ds_pages_settle(pages);
    close_ring(pages);
}
#else
void ds_pages_settle(struct ds_pages *pages)
{
    (void)pages;
}

void ds_pages_stop_ring(struct ds_pages *pages)
{
    pages->ring_from = 0;
}
#endif

bool ds_pages_provide(struct ds_pages *pages, const struct ds_replica *replicas, unsigned count,
                      uint64_t needed, struct ds_error *error)
{
    uint64_t from = pages->ready;
    ds_pages_settle(pages);
    if (pages->ready < needed) {
        uint64_t to = stretch_end(pages, needed, replicas->size);
        for (unsigned i = 0; i < count; i++) {
            pages->huge_wanted = pages->huge_wanted && make_huge(&replicas[i], pages->ready, to);
            if (!allocate(&replicas[i], pages->ready, to, error))
                return false;
        }
        pages->ready = to;
    }
#if HAVE_LIBURING
    if (pages->ring_from != 0 && pages->ready >= pages->ring_from)
        order_next_stretch(pages, replicas, count);
#endif
    /* This only saves page faults, so it may fail, as it does before Linux 5.14. Left to the ring,
     * it would make the writer wait. */
    for (unsigned i = 0; i < count; i++)
        madvise(replicas[i].base + from, pages->ready - from, MADV_POPULATE_WRITE);
    return true;
}

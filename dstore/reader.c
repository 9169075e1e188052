#include "dstore/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "dstore/huge.h"
#include "dstore/mailbox.h"

/* Under a limit on its address space, a process gives a segment this share of what is left. */
enum {
    ADDRESS_SPACE_SHARE = 8
};

/* Returns UINT64_MAX if the size cannot be read. */
static uint64_t address_space_in_use(void)
{
    char text[32] = "";
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    bool known = fd >= 0 && read(fd, text, sizeof(text) - 1) > 0;
    ds_close(&fd);
    return known ? strtoull(text, NULL, 10) * ds_page_size() : UINT64_MAX;
}

static bool address_space_affordable(int segment_fd, struct ds_error *error)
{
    struct rlimit limit;
    struct stat file;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
        fstat(segment_fd, &file) != 0)
        return true;
    uint64_t in_use = address_space_in_use(), left = limit.rlim_cur - MIN(in_use, limit.rlim_cur);
    if ((uint64_t)file.st_size <= left / ADDRESS_SPACE_SHARE)
        return true;
    return ds_fail(error, DS_CAUSE_ADDRESS_SPACE,
                   "a segment of %llu bytes would take too much of the %llu that ulimit -v "
                   "leaves",
                   (unsigned long long)file.st_size, (unsigned long long)left);
}

static bool check_header(struct ds_segment segment, struct ds_error *error)
{
    if (segment.header->magic != DS_MAGIC)
        return ds_fail(error, DS_CAUSE_SYSTEM, "the server sent something that is no segment");
    if (segment.header->format != DS_FORMAT)
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       "the segment has format %u, and this build knows format %u",
                       segment.header->format, DS_FORMAT);
    if (segment.header->capacity != segment.size)
        return ds_fail(error, DS_CAUSE_SYSTEM, "the segment's size is not what its header says");
    return true;
}

bool ds_segment_map(int fd, struct ds_segment *segment, struct ds_error *error)
{
    /* The size can be trusted only once it cannot shrink. Otherwise a read could be a SIGBUS. */
    struct stat file;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || fstat(fd, &file) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "examining the segment: %m");
    uint64_t size = (uint64_t)file.st_size;
    if (!(seals & F_SEAL_SHRINK) || size < sizeof(struct ds_header) || size > DS_MAX_SIZE)
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       "the segment is not sealed, or has an impossible size");

    void *base = ds_map_file(fd, size, PROT_READ);
    if (base == MAP_FAILED)
        return ds_fail(error, DS_CAUSE_SYSTEM, "mapping %llu bytes: %m", (unsigned long long)size);
    *segment = (struct ds_segment){base, size};
    if (check_header(*segment, error))
        return true;
    ds_segment_unmap(*segment);
    return false;
}

void ds_segment_unmap(struct ds_segment segment)
{
    munmap((void *)segment.header, segment.size);
}

void ds_mapping_hold(struct ds_mapping *mapping)
{
    atomic_fetch_add(&mapping->references, 1);
}

void ds_mapping_release(struct ds_mapping *mapping)
{
    if (atomic_fetch_sub(&mapping->references, 1) == 1) {
        ds_segment_unmap(mapping->segment);
        free(mapping);
    }
}

static void release_retired(struct ds_retired *retired)
{
    ds_mapping_release((struct ds_mapping *)retired);
}

/* Maps what the mailbox holds, which must be a later generation than `after`. */
static struct ds_mapping *map_posted(const struct ds_reader *reader, uint64_t after,
                                     struct ds_error *error)
{
    int fd;
    struct ds_segment segment;
    if (!ds_file_is(reader->mailbox, reader->mailbox_id)) {
        ds_set_error(error, DS_CAUSE_SYSTEM, "the program has closed shmstore's descriptor");
        return NULL;
    }
    if (!ds_mailbox_peek(reader->mailbox, &fd, error) || fd < 0)
        return NULL;
    bool mapped = address_space_affordable(fd, error) && ds_segment_map(fd, &segment, error);
    ds_close(&fd);
    if (!mapped)
        return NULL;

    struct ds_mapping *mapping = NULL;
    if (segment.header->token != reader->token)
        ds_set_error(error, DS_CAUSE_SYSTEM, "the segment does not come from this job's server");
    else if (segment.header->generation <= after)
        ds_set_error(error, DS_CAUSE_SYSTEM,
                     "the segment is marked as replaced, but nothing has replaced it");
    else if ((mapping = malloc(sizeof(*mapping))) == NULL)
        ds_set_error(error, DS_CAUSE_SYSTEM, "out of memory");
    else
        *mapping = (struct ds_mapping){.segment = segment, .references = 1};
    if (mapping == NULL)
        ds_segment_unmap(segment);
    return mapping;
}

bool ds_reader_open(struct ds_reader *reader, int mailbox, uint64_t token, struct ds_error *error)
{
    reader->mailbox = mailbox;
    reader->token = token;
    /* This stands if the mailbox is empty. */
    ds_set_error(error, DS_CAUSE_SYSTEM, "the server has given up the segment");
    struct ds_mapping *mapping = NULL;
    if (!ds_file_identify(mailbox, &reader->mailbox_id))
        ds_set_error(error, DS_CAUSE_SYSTEM, "fstat: %m");
    else if (ds_descriptor_affordable(mailbox, error))
        mapping = map_posted(reader, 0, error);
    if (mapping == NULL)
        ds_close(&reader->mailbox);
    atomic_store(&reader->current, mapping);
    return mapping != NULL;
}

void ds_reader_drop(struct ds_reader *reader)
{
    struct ds_mapping *mapping = atomic_exchange(&reader->current, NULL);
    if (mapping != NULL)
        ds_epoch_retire(&mapping->retired, release_retired);
}

void ds_reader_close(struct ds_reader *reader)
{
    ds_reader_drop(reader);
    if (ds_file_is(reader->mailbox, reader->mailbox_id))
        close(reader->mailbox);
    reader->mailbox = -1;
}

struct ds_mapping *ds_reader_follow(struct ds_reader *reader, struct ds_error *error)
{
    struct ds_error unreported;
    if (error == NULL)
        error = &unreported;
    error->text[0] = '\0';

    /* Each round ends on a later generation. Threads race to install it, and the losers unmap. */
    struct ds_mapping *mapping;
    while ((mapping = atomic_load(&reader->current)) != NULL) {
        enum ds_state state = ds_segment_state(mapping->segment);
        if (state != DS_SUPERSEDED)
            return state == DS_LIVE ? mapping : NULL;
        struct ds_mapping *next = map_posted(reader, mapping->segment.header->generation, error);
        if (next == NULL)
            return NULL;
        if (atomic_compare_exchange_strong(&reader->current, &mapping, next))
            ds_epoch_retire(&mapping->retired, release_retired);
        else
            ds_mapping_release(next);
    }
    return NULL;
}

#include "dstore/replica.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dstore/descriptor.h"
#include "dstore/huge.h"
#include "dstore/placement.h"

#ifndef F_SEAL_FUTURE_WRITE
#define F_SEAL_FUTURE_WRITE 0x10 /* Linux 5.1 */
#endif
#ifndef MFD_NOEXEC_SEAL
#define MFD_NOEXEC_SEAL 0x8U /* Linux 6.3 */
#endif

/* A hardened kernel refuses a memfd that could be executed, and an older one refuses the flag. */
static int create_memfd(void)
{
    int fd = memfd_create("shmstore", MFD_CLOEXEC | MFD_ALLOW_SEALING | MFD_NOEXEC_SEAL);
    if (fd < 0 && errno == EINVAL)
        fd = memfd_create("shmstore", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    return fd;
}

bool ds_replica_create(struct ds_replica *replica, int numa_node, struct ds_error *error)
{
    *replica = (struct ds_replica){.fd = -1, .numa_node = numa_node};
    if (numa_node == DS_NODE_PRIVATE)
        return true;
    replica->fd = create_memfd();
    if (replica->fd < 0)
        return ds_fail(error, ds_cause_of(errno), "memfd_create: %m");
    if (ds_descriptor_affordable(replica->fd, error))
        return true;
    ds_close(&replica->fd);
    return false;
}

bool ds_replica_resize(struct ds_replica *replica, uint64_t size, struct ds_error *error)
{
    if (replica->fd >= 0 && ftruncate(replica->fd, (off_t)size) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "ftruncate to %llu bytes: %m",
                       (unsigned long long)size);
    char *base = replica->base == NULL ? ds_map_file(replica->fd, size, PROT_READ | PROT_WRITE)
                                       : ds_remap_file(replica->base, replica->size, size);
    if (base == MAP_FAILED)
        return ds_fail(error, DS_CAUSE_SYSTEM, "mapping %llu bytes: %m", (unsigned long long)size);
    replica->base = base;
    replica->size = size;
    ds_place(base, size, replica->numa_node);
    /* Launchers fork children that become the user: those must not inherit a way to write. */
    if (madvise(base, size, MADV_DONTFORK) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "madvise: %m");
    return true;
}

bool ds_replica_seal(struct ds_replica *replica, struct ds_error *error)
{
    int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_FUTURE_WRITE | F_SEAL_SEAL;
    if (replica->fd >= 0 && fcntl(replica->fd, F_ADD_SEALS, seals) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "sealing the segment, which needs Linux 5.1: %m");
    return true;
}

void ds_replica_destroy(struct ds_replica *replica)
{
    if (replica->base != NULL)
        munmap(replica->base, replica->size);
    replica->base = NULL;
    ds_close(&replica->fd);
}

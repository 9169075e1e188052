#include "dstore/copy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dstore/descriptor.h"
#include "dstore/huge.h"
#include "dstore/placement.h"

bool ds_copy_create(struct ds_copy *copy, int home, struct ds_error *error)
{
    *copy = (struct ds_copy){.home = home};
    copy->fd = memfd_create("shmstore", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (copy->fd < 0)
        return ds_fail(error, "memfd_create: %m");
    if (ds_descriptor_affordable(copy->fd, error))
        return true;
    ds_close(&copy->fd);
    return false;
}

bool ds_copy_resize(struct ds_copy *copy, uint64_t size, struct ds_error *error)
{
    if (ftruncate(copy->fd, (off_t)size) != 0)
        return ds_fail(error, "ftruncate to %llu bytes: %m", (unsigned long long)size);
    char *base = copy->base == NULL ? ds_map_file(copy->fd, size, PROT_READ | PROT_WRITE)
                                    : ds_remap_file(copy->base, copy->size, size);
    if (base == MAP_FAILED)
        return ds_fail(error, "mapping %llu bytes: %m", (unsigned long long)size);
    copy->base = base;
    copy->size = size;
    ds_place(base, size, copy->home);
    /* Launchers fork children that become the user: those must not inherit a way to write. */
    return madvise(base, size, MADV_DONTFORK) == 0 || ds_fail(error, "madvise: %m");
}

bool ds_copy_seal(struct ds_copy *copy, struct ds_error *error)
{
    int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_FUTURE_WRITE | F_SEAL_SEAL;
    return fcntl(copy->fd, F_ADD_SEALS, seals) == 0 ||
           ds_fail(error, "sealing the segment, which needs Linux 5.1: %m");
}

void ds_copy_destroy(struct ds_copy *copy)
{
    if (copy->base != NULL)
        munmap(copy->base, copy->size);
    copy->base = NULL;
    ds_close(&copy->fd);
}

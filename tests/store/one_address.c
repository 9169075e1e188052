/* ThreadSanitizer tracks addresses, so it cannot relate two mappings of one file. These wrappers
 * give readers the writer's own mapping, and unmap it when the last user does. Their lock is taken
 * only when a generation comes or goes, so it orders none of the puts in between. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "dstore/replica.h"

enum {
    MAX_SEALED = 4096
};

static struct sealed {
    ino_t inode;
    void *base;
    unsigned users;
} sealed[MAX_SEALED];
static unsigned count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool __real_ds_replica_seal(struct ds_replica *replica, struct ds_error *error);
void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __real_munmap(void *address, size_t size);

static ino_t inode_of(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        abort();
    return file.st_ino;
}

bool __wrap_ds_replica_seal(struct ds_replica *replica, struct ds_error *error)
{
    if (replica->fd < 0)
        return __real_ds_replica_seal(replica, error);
    pthread_mutex_lock(&lock);
    if (count == MAX_SEALED)
        abort();
    sealed[count++] = (struct sealed){inode_of(replica->fd), replica->base, 1};
    pthread_mutex_unlock(&lock);
    return __real_ds_replica_seal(replica, error);
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *base = NULL;
    pthread_mutex_lock(&lock);
    ino_t inode = fd >= 0 ? inode_of(fd) : 0;
    for (struct sealed *known = sealed; known < sealed + count; known++) {
        if (known->inode == inode && known->users > 0) {
            known->users++;
            base = known->base;
        }
    }
    pthread_mutex_unlock(&lock);
    return base != NULL ? base : __real_mmap(address, size, protection, flags, fd, offset);
}

int __wrap_munmap(void *address, size_t size)
{
    unsigned users = 0;
    pthread_mutex_lock(&lock);
    for (struct sealed *known = sealed; known < sealed + count; known++)
        if (known->base == address && known->users > 0)
            users = --known->users;
    pthread_mutex_unlock(&lock);
    return users > 0 ? 0 : __real_munmap(address, size);
}

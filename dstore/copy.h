/* One copy of a generation: a memfd, and the writer's mapping of it. */
#ifndef DSTORE_COPY_H
#define DSTORE_COPY_H

#include <stdint.h>

#include "dstore/error.h"

#define DS_MAX_COPIES 64

struct ds_copy {
    int fd;
    int home;
    char *base;
    uint64_t size;
};

/* The copy has no size until it is resized. */
bool ds_copy_create(struct ds_copy *copy, int home, struct ds_error *error);

/* Only before sealing. The mapping may move. */
bool ds_copy_resize(struct ds_copy *copy, uint64_t size, struct ds_error *error);

/* From here on the size is fixed, and only the mapping at `base` can write. */
bool ds_copy_seal(struct ds_copy *copy, struct ds_error *error);

void ds_copy_destroy(struct ds_copy *copy);

#endif

/* This rank's hold on its namespace's segment. */
#ifndef CLIENT_GLUE_ATTACHMENT_H
#define CLIENT_GLUE_ATTACHMENT_H

#include "adapter/libpmix.h"
#include "dstore/reader.h"

struct attachment {
    struct ds_reader reader;
    atomic_bool direct; /* PMIx_Get may be answered on the caller's thread */

    /* hash holds values that we could not list, so that the segment's lack of one proves nothing.
     */
    atomic_bool misses_in_doubt;
    atomic_bool realm_misses_in_doubt;

    pmix_proc_t self;
    size_t nspace_size;        /* with its NUL */
    _Atomic uint32_t node_row; /* this node's, which never changes; UINT32_MAX until it is found */
};

extern struct attachment attachment __attribute__((visibility("hidden")));

/* Asks the server that the environment names. */
bool attach(struct ds_error *error);
void detach(void);

static inline bool is_own_nspace(const char *nspace)
{
    return strcmp(nspace, attachment.self.nspace) == 0;
}

struct held_segment {
    struct ds_mapping *mapping; /* for ds_mapping_release; NULL once the rank has let go */
    bool live;                  /* or else it is the last generation that could be had */
    struct ds_error error;      /* why not, as from ds_reader_follow */
};

/* For use outside ds_epoch_enter. Gives false for lack of memory. */
bool hold_segment(struct held_segment *held);

#endif

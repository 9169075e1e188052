/* What a rank holds of one namespace: its segment, and who owns which of its values. */
#ifndef CLIENT_GLUE_ATTACHMENT_H
#define CLIENT_GLUE_ATTACHMENT_H

#include "adapter/gate.h"
#include "adapter/rank/private.h"
#include "client_glue/ownership.h"
#include "dstore/reader.h"

struct attachment {
    struct ds_retired retired;
    struct ds_reader reader;
    struct ownership ownership;
    atomic_bool direct;        /* PMIx_Get may be answered on the caller's thread */
    _Atomic uint32_t node_row; /* this node's, which never changes; NO_ID until it is found */
    size_t nspace_size;        /* with its NUL */
    pmix_proc_t self;          /* the namespace, and this process's rank in it if it has one */

    atomic_uchar *ranks_read; /* a bit for each rank whose puts hash would hold: see kept_puts.h */
    uint32_t rank_count;
    _Atomic(struct attachment *) next; /* see other_jobs.h */

    /* The rest is guarded by hash's lock. */
    bool has_asked;    /* for the segment */
    bool has_job_info; /* which a rank is sent when it connects */
    struct gate gate;
    pmix_rank_t unread_reply; /* whose reply was dropped, until libpmix has fetched from it */
};

/* That of the namespace which this process is a rank of. */
extern struct attachment own_attachment __attribute__((visibility("hidden")));

extern pid_t attached_pid; /* which differs from getpid() in a forked child */

/* Asks the server that the environment names, and tells it of a failure that it cannot know. */
bool attach_own(struct ds_error *error);
void detach(struct attachment *attachment);

/* For a zeroed attachment. */
void name_attachment(struct attachment *attachment, const char *nspace, pmix_rank_t rank);
bool attach_other(struct attachment *attachment);

static inline bool is_own_nspace(const char *nspace)
{
    return *nspace == '\0' || strcmp(nspace, own_attachment.self.nspace) == 0;
}

/* Relaxed: a get that races with the fallback may as well have come after it. */
DS_INLINE bool was_rank_read(const struct attachment *attachment, pmix_rank_t rank)
{
    return rank < attachment->rank_count &&
           atomic_load_explicit(&attachment->ranks_read[rank / CHAR_BIT], memory_order_relaxed) &
               1U << rank % CHAR_BIT;
}

DS_INLINE void mark_rank_read(struct attachment *attachment, pmix_rank_t rank)
{
    if (DS_UNLIKELY(!was_rank_read(attachment, rank) && rank < attachment->rank_count))
        atomic_fetch_or_explicit(&attachment->ranks_read[rank / CHAR_BIT], 1U << rank % CHAR_BIT,
                                 memory_order_relaxed);
}

/* The server counts the ranks that fall back. Returns false if it could not be told. */
bool report_fallback(const struct ds_error *error);

struct held_segment {
    struct ds_mapping *mapping; /* for ds_mapping_release; NULL once the rank has fallen back */
    bool live;                  /* or else it is the last generation that could be had */
    struct ds_error error;      /* why not, as from ds_reader_follow */
};

/* For use outside ds_epoch_enter. Returns false for lack of memory. */
bool hold_segment(struct attachment *attachment, struct held_segment *held);

#endif

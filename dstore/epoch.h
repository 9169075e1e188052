/* Frees process-local objects once no thread can still be reading them. Nobody ever waits.
 *
 * A reader announces the current epoch, then loads a shared pointer. A retirer unlinks an object,
 * then advances the epoch, then looks at the announcements. All of these are sequentially
 * consistent. So a reader that the retirer sees as idle, or in a later epoch, loads its pointer
 * after the unlinking and cannot have the object. */
#ifndef DSTORE_EPOCH_H
#define DSTORE_EPOCH_H

#include <stdalign.h>

#include "dstore/lookup.h"

/* One for each thread that has read, on its own cache line. It passes to a later thread. */
struct ds_thread {
    alignas(64) _Atomic uint64_t epoch; /* zero while idle */
    _Atomic uint64_t tally;             /* the owner's to count with */
    atomic_bool taken;
    struct ds_thread *next;
};

struct ds_retired {
    struct ds_retired *next;
    uint64_t epoch;
    void (*destroy)(struct ds_retired *object);
};

#pragma GCC visibility push(hidden)
extern _Atomic uint64_t ds_epoch;
extern _Atomic(struct ds_retired *) ds_retired_objects;
extern _Thread_local struct ds_thread *ds_this_thread __attribute__((tls_model("initial-exec")));
#pragma GCC visibility pop

struct ds_thread *ds_epoch_register(void);
void ds_epoch_collect(void);

/* Starts a read, in which shared pointers are loaded with atomic_load. Reads do not nest.
 * NULL means that a thread's first read found no memory. */
DS_INLINE struct ds_thread *ds_epoch_enter(void)
{
    struct ds_thread *self = ds_this_thread;
    if (DS_UNLIKELY(self == NULL) && (self = ds_epoch_register()) == NULL)
        return NULL;
    atomic_exchange(&self->epoch, atomic_load(&ds_epoch));
    return self;
}

DS_INLINE void ds_epoch_leave(struct ds_thread *self)
{
    atomic_store_explicit(&self->epoch, 0, memory_order_release);
    /* Relaxed: an object that this misses goes at the end of a later read. */
    if (DS_UNLIKELY(atomic_load_explicit(&ds_retired_objects, memory_order_relaxed) != NULL))
        ds_epoch_collect();
}

/* Relaxed, and no locked instruction: only the owner writes. */
DS_INLINE void ds_thread_count(struct ds_thread *self)
{
    uint64_t tally = atomic_load_explicit(&self->tally, memory_order_relaxed);
    atomic_store_explicit(&self->tally, tally + 1, memory_order_relaxed);
}

/* The sum of all threads' tallies since the process began. */
uint64_t ds_thread_tallies(void);

/* For an object that is no longer reachable. */
void ds_epoch_retire(struct ds_retired *object, void (*destroy)(struct ds_retired *object));

#endif

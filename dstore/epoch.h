/* Frees process-local objects once no thread can still be reading them. Nobody ever waits.
 *
 * A reader announces the current epoch, then loads a shared pointer. A retirer unlinks an object,
 * then advances the epoch, then looks at the announcements. All of these are sequentially
 * consistent. So a reader that the retirer sees as idle, or in a later epoch, loads its pointer
 * after the unlinking and cannot have the object. */
#ifndef DSTORE_EPOCH_H
#define DSTORE_EPOCH_H

#include <pthread.h>
#include <stdalign.h>

#include "dstore/lookup.h"

/* One for each thread that has read, on its own cache line. It passes to a later thread. */
struct ds_thread {
    alignas(DS_CACHE_LINE) _Atomic uint64_t epoch; /* zero while idle */
    _Atomic uint64_t tally;                        /* the owner's to count with */
    _Atomic uintptr_t owner;                       /* from ds_thread_id, or zero if it has none */
    struct ds_thread *next;
};

struct ds_retired {
    struct ds_retired *next;
    uint64_t epoch;
    void (*destroy)(struct ds_retired *object);
};

/* A thread finds its record through this cache. Fast thread-local storage is not an option: a
 * plugin that needs it cannot be loaded once other libraries have used it up. */
#define DS_THREAD_CACHE_BITS 9

#pragma GCC visibility push(hidden)
extern _Atomic uint64_t ds_epoch;
extern _Atomic(struct ds_retired *) ds_retired_objects;
extern _Atomic(struct ds_thread *) ds_thread_cache[1 << DS_THREAD_CACHE_BITS];
#pragma GCC visibility pop

/* No two live threads have the same. */
DS_INLINE uintptr_t ds_thread_id(void)
{
#if defined(__x86_64__)
    uintptr_t id;
    __asm__("mov %%fs:0, %0" : "=r"(id)); /* GCC has the builtin for x86-64 only from 11 on */
    return id;
#elif defined(__aarch64__)
    return (uintptr_t)__builtin_thread_pointer();
#else
    return (uintptr_t)pthread_self();
#endif
}

DS_INLINE _Atomic(struct ds_thread *) *ds_thread_cache_slot(uintptr_t id)
{
    return &ds_thread_cache[id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - DS_THREAD_CACHE_BITS)];
}

struct ds_thread *ds_epoch_register(void);
void ds_epoch_collect(void);

/* Starts a read, in which shared pointers are loaded with atomic_load. Reads do not nest.
 * NULL means that a thread's first read found no memory. */
DS_INLINE struct ds_thread *ds_epoch_enter(void)
{
    uintptr_t id = ds_thread_id();
    struct ds_thread *self = atomic_load_explicit(ds_thread_cache_slot(id), memory_order_acquire);
    /* Relaxed: only this thread can have stored its id there. */
    bool cached = self != NULL && atomic_load_explicit(&self->owner, memory_order_relaxed) == id;
    if (DS_UNLIKELY(!cached) && (self = ds_epoch_register()) == NULL)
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

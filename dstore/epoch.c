#include "dstore/epoch.h"

#include <stdlib.h>

_Atomic uint64_t ds_epoch = 1;
_Atomic(struct ds_retired *) ds_retired_objects;
_Atomic(struct ds_thread *) ds_thread_cache[1 << DS_THREAD_CACHE_BITS];

static _Atomic(struct ds_thread *) threads; /* only ever grows */
static pthread_once_t hooks_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static bool has_exit_hook;

static void vacate(void *record)
{
    struct ds_thread *thread = record;
    atomic_store(&thread->epoch, 0);
    atomic_store(&thread->owner, 0);
}

/* Only the forking thread lives on in the child. */
static void after_fork(void)
{
    for (struct ds_thread *thread = threads; thread != NULL; thread = thread->next)
        if (thread->owner != ds_thread_id())
            vacate(thread);
}

/* If either hook cannot be had, some memory is kept for longer and no more. */
static void install_hooks(void)
{
    has_exit_hook = pthread_key_create(&exit_hook, vacate) == 0;
    pthread_atfork(NULL, NULL, after_fork);
}

static struct ds_thread *take_thread(uintptr_t id)
{
    struct ds_thread *thread;
    for (thread = threads; thread != NULL; thread = thread->next)
        if (thread->owner == id)
            return thread;
    for (thread = threads; thread != NULL; thread = thread->next)
        if (thread->owner == 0 &&
            atomic_compare_exchange_strong(&thread->owner, &(uintptr_t){0}, id))
            return thread;

    thread = aligned_alloc(alignof(struct ds_thread), sizeof(*thread));
    if (thread == NULL)
        return NULL;
    *thread = (struct ds_thread){.owner = id, .next = threads};
    while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
        continue;
    return thread;
}

struct ds_thread *ds_epoch_register(void)
{
    pthread_once(&hooks_once, install_hooks);
    struct ds_thread *self = has_exit_hook ? pthread_getspecific(exit_hook) : NULL;
    if (self == NULL && (self = take_thread(ds_thread_id())) != NULL && has_exit_hook)
        pthread_setspecific(exit_hook, self);

    /* A live thread keeps its slot. One that hashes to the same slot comes here for every read. */
    _Atomic(struct ds_thread *) *slot = ds_thread_cache_slot(ds_thread_id());
    const struct ds_thread *cached = *slot;
    if (cached == NULL || cached->owner == 0 || ds_thread_cache_slot(cached->owner) != slot)
        *slot = self;
    return self;
}

uint64_t ds_thread_tallies(void)
{
    uint64_t sum = 0;
    for (struct ds_thread *thread = threads; thread != NULL; thread = thread->next)
        sum += atomic_load_explicit(&thread->tally, memory_order_relaxed);
    return sum;
}

static void push_retired(struct ds_retired *object)
{
    object->next = atomic_load(&ds_retired_objects);
    while (!atomic_compare_exchange_weak(&ds_retired_objects, &object->next, object))
        continue;
}

static uint64_t oldest_epoch_in_use(void)
{
    uint64_t oldest = UINT64_MAX;
    for (struct ds_thread *thread = threads; thread != NULL; thread = thread->next) {
        uint64_t epoch = atomic_load(&thread->epoch);
        if (epoch != 0 && epoch < oldest)
            oldest = epoch;
    }
    return oldest;
}

void ds_epoch_collect(void)
{
    /* In this order: the scan must come after each of these objects was unlinked. */
    struct ds_retired *object = atomic_exchange(&ds_retired_objects, NULL);
    uint64_t oldest = oldest_epoch_in_use();
    while (object != NULL) {
        struct ds_retired *next = object->next;
        if (object->epoch < oldest)
            object->destroy(object);
        else
            push_retired(object);
        object = next;
    }
}

void ds_epoch_retire(struct ds_retired *object, void (*destroy)(struct ds_retired *object))
{
    object->destroy = destroy;
    object->epoch = atomic_fetch_add(&ds_epoch, 1);
    push_retired(object);
    ds_epoch_collect();
}

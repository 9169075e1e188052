/* Readers race the writer through growth, new generations and abandonment. A value must be whole,
 * at least as new as the last flush, and no older than what the same reader saw before. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "tests/store/support.h"

enum {
    THREADS = 4,
    ROUNDS = 160,
    CELLS = ROUNDS * 4, /* each round brings four more, so directories and rows grow too */
    ROWS = 80,
    MAX_WORDS = 64,
};

static struct ds_reader readers[2];

/* `flushed` stands for the server's reply, and orders only the rounds before it. */
static atomic_uint flushed, reads;
static atomic_bool abandoning;

static unsigned first_round(unsigned cell)
{
    return 1 + cell / (CELLS / ROUNDS);
}

/* Every word of a value is its round and its cell. */
static struct ds_entry entry_for(unsigned cell, unsigned round, char *key, uint64_t *words)
{
    size_t count = 1 + (cell + round) % MAX_WORDS;
    for (size_t i = 0; i < count; i++)
        words[i] = ds_slot(round, cell);
    sprintf(key, "key%u", cell / 2);
    return entry_of(0, cell % ROWS, key, words, count * sizeof(*words));
}

/* Gives the round of the value that it found, or 0. */
static unsigned read_cell(struct ds_segment segment, unsigned cell)
{
    char key[16];
    uint64_t words[MAX_WORDS];
    struct ds_bytes found = {0};
    struct ds_entry entry = entry_for(cell, 0, key, words);
    if (look_up(segment, &entry, &found) != DS_FOUND)
        return 0;
    unsigned round = ds_slot_name(*(const uint64_t *)found.data);
    entry = entry_for(cell, round, key, words);
    if (found.size != entry.value.size || memcmp(found.data, words, found.size) != 0)
        errx(1, "cell %u has a torn value", cell);
    return round;
}

static bool accept_entry(const struct ds_entry *entry, void *unused __attribute__((unused)))
{
    return entry->value.size > 0 &&
           ds_slot_ref(*(const uint64_t *)entry->value.data) % ROWS == entry->row;
}

static void check_cell(struct ds_segment segment, unsigned cell, unsigned floor, unsigned *seen)
{
    unsigned round = read_cell(segment, cell);
    if (round < *seen || (round < floor && floor >= first_round(cell)))
        errx(1, "cell %u is at round %u, after %u was seen and %u flushed", cell, round, *seen,
             floor);
    *seen = round;
    if (!ds_walk_row(segment, 0, cell % ROWS, accept_entry, NULL))
        errx(1, "cell %u's row cannot be walked", cell);
}

static void *read_until_abandoned(void *reader)
{
    unsigned seen[CELLS] = {0};
    for (uint64_t random = (uintptr_t)reader;;) {
        unsigned cell = next_random(&random) % CELLS, floor = atomic_load(&flushed);
        struct ds_thread *self = ds_epoch_enter();
        struct ds_mapping *mapping = ds_reader_live(reader);
        if (mapping == NULL) {
            ds_reader_drop(reader);
            ds_epoch_leave(self);
            break;
        }
        bool as_a_view = cell % 8 == 0;
        if (as_a_view) {
            ds_mapping_hold(mapping);
            ds_epoch_leave(self);
            sched_yield();
        }
        check_cell(mapping->segment, cell, floor, &seen[cell]);
        if (as_a_view)
            ds_mapping_release(mapping);
        else
            ds_epoch_leave(self);
        atomic_fetch_add_explicit(&reads, 1, memory_order_relaxed);
    }
    if (!abandoning)
        errx(1, "a reader lost a live segment");
    return NULL;
}

static void write_round(struct ds_writer *writer, unsigned round)
{
    char key[16];
    uint64_t words[MAX_WORDS];
    for (unsigned cell = 0; first_round(cell) <= round; cell++)
        put(writer, entry_for(cell, round, key, words));

    /* However the threads are scheduled, some reads meet puts that are not yet flushed. */
    unsigned before = atomic_load_explicit(&reads, memory_order_relaxed);
    while (atomic_load_explicit(&reads, memory_order_relaxed) < before + 100)
        sched_yield();
    flush(writer);
    atomic_store(&flushed, round);
}

static void readers_race_the_writer(void **state __attribute__((unused)))
{
    struct ds_writer *writer = create_writer(default_options());
    open_reader(&readers[0], writer, DS_NODE_ANY);
    open_reader(&readers[1], writer, DS_NODE_INTERLEAVED);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_until_abandoned, &readers[i % 2]),
                         0);

    for (unsigned round = 1; round <= ROUNDS; round++)
        write_round(writer, round);
    assert_true(ds_writer_segment(writer).header->generation > 20);
    abandoning = true;
    ds_writer_abandon(writer);

    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ds_reader_close(&readers[0]);
    ds_reader_close(&readers[1]);
    ds_epoch_collect();
    assert_int_equal(count_mappings("memfd:shmstore"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(readers_race_the_writer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

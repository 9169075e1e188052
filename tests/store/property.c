/* property SEED: random puts, removals and flushes, checked against a plain array. The seed also
 * picks the shape of the data, the number of replicas, their budget, and whether io_uring helps. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/store/support.h"

enum {
    OPERATIONS = 20000,
    CELLS = 2048,
    TABLES = 2,
    MAX_READERS = 3,
    MAX_VALUE = 200000,
};

struct cell {
    bool present;
    uint32_t size, tag;
    uint64_t seed;
};

static uint64_t state;
static uint32_t keys, row_stride;
static struct cell cells[CELLS];
static struct ds_writer *writer;
static struct ds_reader readers[MAX_READERS];
static unsigned reader_count;
static char bytes[MAX_VALUE];

static uint32_t below(uint32_t limit)
{
    return next_random(&state) % limit;
}

/* The entry's key is valid until the next call. */
static struct ds_entry entry_for(unsigned index)
{
    static char key[128];
    const struct cell *cell = &cells[index];
    unsigned table = index % TABLES * (DS_TABLES - 1), number = index / TABLES % keys;
    snprintf(key, sizeof(key), "%0*u", (int)(number % 100), number);
    fill_randomly(bytes, cell->size, cell->seed);
    struct ds_entry entry =
        entry_of(table, index / TABLES / keys * row_stride, key, bytes, cell->size);
    entry.kind = (uint8_t)number;
    entry.value.tag = cell->tag;
    return entry;
}

static void assert_value(struct ds_bytes found, struct ds_bytes expected)
{
    assert_int_equal(found.size, expected.size);
    assert_int_equal(found.tag, expected.tag);
    assert_int_equal((uintptr_t)found.data % DS_UNIT, 0);
    assert_true(found.data != NULL && memcmp(found.data, expected.data, expected.size) == 0);
}

static void check_cell(struct ds_segment segment, unsigned index)
{
    struct ds_entry entry = entry_for(index);
    struct ds_bytes found = {0};
    assert_int_equal(look_up(segment, &entry, &found), cells[index].present ? DS_FOUND : DS_ABSENT);
    if (cells[index].present)
        assert_value(found, entry.value);
}

static bool check_visit(const struct ds_entry *entry, void *context)
{
    bool *visited = context;
    unsigned number = strtoul(entry->key.text, NULL, 10);
    unsigned index = (entry->row / row_stride * keys + number) * TABLES + (entry->table != 0);
    assert_true(index < CELLS && cells[index].present && !visited[index]);
    visited[index] = true;

    struct ds_entry expected = entry_for(index);
    assert_int_equal(entry->row, expected.row);
    assert_int_equal(entry->kind, expected.kind);
    assert_string_equal(entry->key.text, expected.key.text);
    assert_value(entry->value, expected.value);
    return true;
}

static void check_all(struct ds_segment segment)
{
    bool visited[CELLS] = {false};
    for (unsigned table = 0; table < DS_TABLES; table++)
        for (uint32_t row = 0; row < ds_row_limit(segment, table); row++)
            assert_true(ds_walk_row(segment, table, row, check_visit, visited));
    for (unsigned index = 0; index < CELLS; index++) {
        assert_int_equal(visited[index], cells[index].present);
        check_cell(segment, index);
    }
}

static struct cell random_cell(void)
{
    unsigned kind = below(200);
    if (kind < 60) /* few enough for rows to share them */
        return (struct cell){true, below(3) * 4, below(2), below(2)};
    return (struct cell){true, below(kind == 60 ? MAX_VALUE : 600), below(50), below(UINT32_MAX)};
}

static void change_cell(unsigned index)
{
    unsigned kind = below(10);
    if (kind == 0)
        cells[index].present = false;
    else if (kind > 1) /* otherwise the same again */
        cells[index] = random_cell();

    struct ds_entry entry = entry_for(index);
    if (cells[index].present)
        put(writer, entry);
    else
        ds_writer_remove(writer, entry.table, entry.row, entry.key.text);
    check_cell(ds_writer_segment(writer), index);
}

static void store_agrees_with_a_plain_array(void **unused)
{
    (void)unused;
    struct ds_writer_options options = default_options();
    options.ring_from = below(2) * MIB;
    options.replica_budget = below(8 * MIB);
    keys = 1U << below(11);
    row_stride = 1 + below(20);
    writer = create_writer(options);

    for (unsigned i = 0; i < OPERATIONS; i++) {
        unsigned index = below(CELLS);
        change_cell(index);
        if (reader_count < MAX_READERS && below(2000) == 0)
            open_reader(&readers[reader_count++], writer, (int)below(3) - 2);
        if (reader_count > 0 && below(40) == 0) {
            flush(writer);
            struct ds_segment segment = live_segment(&readers[below(reader_count)]);
            check_cell(segment, index);
            if (below(50) == 0)
                check_all(segment);
        }
    }

    flush(writer);
    assert_true(reader_count > 0 && ds_writer_segment(writer).header->generation > 3);
    for (unsigned i = 0; i < reader_count; i++) {
        check_all(live_segment(&readers[i]));
        ds_reader_close(&readers[i]);
    }
    ds_writer_destroy(writer);
    assert_int_equal(count_mappings("memfd:shmstore") + count_descriptors("memfd:shmstore"), 0);
}

int main(int argc, char **argv)
{
    state = strtoull(argc > 1 ? argv[1] : "1", NULL, 10) << 32;
    const struct CMUnitTest tests[] = {cmocka_unit_test(store_agrees_with_a_plain_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/store/fixture.h"

static uint64_t used(void)
{
    flush(writer);
    return live_segment(&reader).header->used;
}

TEST(values_are_put_replaced_and_removed)
{
    assert_text(live_segment(&reader), 3, "key", NULL);
    const char *const texts[] = {"first", "", "second", NULL, NULL, "third"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        put_text(writer, 3, "key", texts[i]);
        flush(writer);
        assert_text(live_segment(&reader), 3, "key", texts[i]);
    }
    assert_text(live_segment(&reader), 2, "key", NULL);
    assert_text(live_segment(&reader), UINT32_MAX, "key", NULL);
    assert_text(live_segment(&reader), 3, "ke", NULL);
}

TEST(keys_with_the_same_hash_stay_apart)
{
    struct ds_entry entries[] = {entry_of(0, 0, "one", "1", 1), entry_of(0, 0, "two", "2", 1),
                                 entry_of(0, 0, "three", "3", 1)};
    for (size_t i = 0; i < COUNT(entries); i++) {
        entries[i].key.hash = 0;
        put(writer, entries[i]);
    }
    force_generation();
    for (size_t i = 0; i < COUNT(entries); i++) {
        struct ds_bytes found = {0};
        assert_int_equal(look_up(live_segment(&reader), &entries[i], &found), DS_FOUND);
        assert_memory_equal(found.data, entries[i].value.data, 1);
    }
}

TEST(texts_that_differ_in_any_one_byte_are_not_the_same)
{
    char left[40] = "", right[40] = "";
    for (size_t length = 0; length < sizeof(left); length++) {
        for (size_t at = 0; at < sizeof(left); at++) {
            right[at] = 'x';
            assert_int_equal(ds_same_text(left, right, length), at >= length);
            right[at] = '\0';
        }
    }
}

TEST(what_the_format_cannot_hold_is_refused)
{
    static char key[DS_MAX_KEY_LENGTH + 2];
    memset(key, 'k', DS_MAX_KEY_LENGTH);
    put_text(writer, 0, key, "longest");
    assert_text(ds_writer_segment(writer), 0, key, "longest");

    key[DS_MAX_KEY_LENGTH] = 'k';
    struct ds_entry entries[] = {entry_of(0, 0, key, "", 0), entry_of(DS_TABLES, 0, "k", "", 0),
                                 entry_of(0, DS_MAX_ROWS, "k", "", 0)};
    for (size_t i = 0; i < COUNT(entries); i++) {
        assert_false(ds_writer_put(writer, &entries[i], &error));
        assert_contains(error.text, "out of range");
    }
    assert_false(ds_writer_expect_rows(writer, 0, DS_MAX_ROWS + 1, &error));
}

static bool append_key(const struct ds_entry *entry, void *context)
{
    char **end = context;
    *end = stpcpy(*end, entry->key.text);
    return true;
}

TEST(a_row_is_walked_in_the_order_of_its_puts)
{
    const char *const keys[] = {"q", "b", "z", "a", "m", "c"};
    for (size_t i = 0; i < COUNT(keys); i++)
        put_text(writer, 1, keys[i], "text");
    put_text(writer, 1, "z", NULL);
    force_generation();
    char walked[8] = "", *end = walked;
    assert_true(ds_walk_row(live_segment(&reader), 0, 1, append_key, &end));
    assert_string_equal(walked, "qbamc");
}

TEST(unchanged_values_are_not_written_again)
{
    put_fillers(writer, 1000, 500, 1);
    uint64_t before = used(), generation = live_segment(&reader).header->generation;
    put_fillers(writer, 1000, 500, 1);
    assert_int_equal(used(), before);
    assert_int_equal(live_segment(&reader).header->generation, generation);
}

TEST(rows_share_small_values)
{
    const char *host = "a-host-name-of-sixty-bytes.in-a-rack.in-a-hall.example.org.";
    assert_true(ds_writer_expect_rows(writer, 0, 1000, &error));
    for (uint32_t row = 0; row < 1000; row++)
        put_text(writer, row, "host", host);
    assert_true(used() < 1000 * strlen(host));
}

TEST(overwritten_values_are_reclaimed)
{
    for (unsigned version = 0; version < 200; version++) {
        put_fillers(writer, 128, 4 * KIB, version);
        flush(writer);
        assert_fillers(live_segment(&reader), 128, 4 * KIB, version);
        assert_true(live_segment(&reader).size < 3 * MIB);
        assert_int_equal(count_mappings("memfd:shmstore"), 2);
    }
}

TEST(removed_values_are_reclaimed)
{
    put_fillers(writer, 8, MIB, 0);
    assert_true(used() > 8 * MIB);
    for (uint32_t row = 0; row < 8; row++)
        put_text(writer, row, "filler", NULL);
    assert_true(used() < 8 * KIB);
}

TEST(spare_capacity_takes_no_memory)
{
    struct stat file;
    assert_int_equal(fstat(ds_writer_replica(writer, 0)->fd, &file), 0);
    assert_true(file.st_blocks * 512 <= file.st_size / 4);
}

static void put_wide_rows(uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++)
        for (unsigned number = 0; number < 400; number++) {
            char key[16];
            snprintf(key, sizeof(key), "%u", number);
            put_text(writer, row, key, "shared");
        }
}

TEST(a_new_generation_has_next_to_nothing_dead)
{
    put_wide_rows(200);
    flush(writer);
    force_generation();
    assert_true(live_segment(&reader).header->dead < used() / 100);
}

/* Fills the store until it refuses. What it had flushed must still be there. */
static void assert_capped(uint64_t limit, const char *cause)
{
    uint32_t rows = 0;
    while (try_filler(writer, rows, 4 * KIB, 0, &error) && ds_writer_flush(writer, &error)) {
        assert_true(live_segment(&reader).size <= limit);
        rows++;
    }
    assert_contains(error.text, cause);
    assert_true(rows * 4 * KIB > limit * 7 / 8);
    assert_fillers(live_segment(&reader), rows, 4 * KIB, 0);
}

TEST(max_size_caps_the_segment)
{
    struct ds_writer_options options = default_options();
    options.max_size = 2 * MIB + 1;
    restart_store(options);
    assert_capped(options.max_size, "max_size (2097153 bytes)");

    options.max_size = 100;
    assert_null(ds_writer_create(&options, &error));
    assert_contains(error.text, "max_size");
}

TEST(max_size_does_not_count_what_earlier_flushes_overwrote)
{
    struct ds_writer_options options = default_options();
    options.max_size = MIB;
    restart_store(options);
    for (unsigned version = 0; version < 100; version++) {
        put_fillers(writer, 64, 4 * KIB, version);
        flush(writer);
    }
    assert_fillers(live_segment(&reader), 64, 4 * KIB, 99);
}

TEST(the_file_size_limit_gives_an_error_and_no_signal)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, before.rlim_max}), 0);
    assert_capped(MIB, "ulimit -f");
    setrlimit(RLIMIT_FSIZE, &before);
}

TEST(each_numa_node_has_a_replica_until_the_budget_is_spent)
{
    struct ds_writer_options options = default_options();
    options.replica_budget = 4 * MIB;
    restart_store(options);
    struct ds_reader second;
    open_reader(&second, writer, 0);

    put_fillers(writer, 1, MIB, 0);
    flush(writer);
    assert_int_equal(ds_writer_replica(writer, 1)->numa_node, 0);
    assert_memory_equal(live_segment(&reader).header, live_segment(&second).header, used());

    put_fillers(writer, 3, MIB, 0);
    flush(writer);
    assert_null(ds_writer_replica(writer, 1));
    assert_int_equal(ds_writer_replica(writer, 0)->numa_node, DS_NODE_INTERLEAVED);
    assert_fillers(live_segment(&reader), 3, MIB, 0);
    assert_fillers(live_segment(&second), 3, MIB, 0);
    ds_reader_close(&second);
}

TEST(a_new_numa_node_leaves_the_other_replicas_alone)
{
    put_fillers(writer, 3, MIB, 0);
    uint64_t size = used(), generation = live_segment(&reader).header->generation;
    struct ds_reader second;
    open_reader(&second, writer, 0);
    assert_int_equal(live_segment(&reader).header->generation, generation);
    assert_memory_equal(live_segment(&reader).header, live_segment(&second).header, size);
    put_text(writer, 0, "key", "for both");
    flush(writer);
    assert_text(live_segment(&second), 0, "key", "for both");
    ds_reader_close(&second);
}

/* Lets the store open that many more descriptors, and returns the former limit. */
static struct rlimit leave_descriptors(int count)
{
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    int opened[8];
    for (int i = 0; i <= count; i++)
        opened[i] = dup(reader.mailbox);
    for (int i = 0; i <= count; i++)
        close(opened[i]);
    setrlimit(RLIMIT_NOFILE,
              &(struct rlimit){opened[count] + DS_DESCRIPTOR_RESERVE, before.rlim_max});
    return before;
}

TEST(a_numa_node_whose_replica_fails_shares_the_first)
{
    struct rlimit before = leave_descriptors(2); /* for the mailbox alone */
    int mailbox = ds_writer_mailbox(writer, 0, &error);
    setrlimit(RLIMIT_NOFILE, &before);
    assert_int_equal(mailbox, ds_writer_mailbox(writer, DS_NODE_ANY, &error));
    assert_true(mailbox >= 0);
    assert_null(ds_writer_replica(writer, 1));
}

TEST(a_generation_that_cannot_be_replicated_is_made_once)
{
    struct ds_reader second;
    open_reader(&second, writer, 0);
    struct rlimit before = leave_descriptors(1);
    put_fillers(writer, 3, MIB, 0);
    flush(writer);
    setrlimit(RLIMIT_NOFILE, &before);
    assert_null(ds_writer_replica(writer, 1));
    assert_fillers(live_segment(&reader), 3, MIB, 0);
    assert_fillers(live_segment(&second), 3, MIB, 0);
    ds_reader_close(&second);
}

TEST(a_generation_that_cannot_be_compacted_stays_live)
{
    put_fillers(writer, 3, MIB, 0);
    put_text(writer, 0, "key", "kept");
    flush(writer);
    uint64_t generation = live_segment(&reader).header->generation;
    for (uint32_t row = 0; row < 3; row++)
        ds_writer_remove(writer, 0, row, "filler");
    struct rlimit before = leave_descriptors(0);
    bool flushed = ds_writer_flush(writer, &error);
    setrlimit(RLIMIT_NOFILE, &before);
    assert_true(flushed);
    assert_int_equal(live_segment(&reader).header->generation, generation);
    assert_true(live_segment(&reader).header->dead > 2 * MIB);
    assert_text(live_segment(&reader), 0, "key", "kept");
}

TEST(a_put_ends_when_only_dead_bytes_exceed_the_budget)
{
    struct ds_writer_options options = default_options();
    for (options.replica_budget = 2 * MIB; options.replica_budget < 10 * MIB;
         options.replica_budget += MIB) {
        restart_store(options);
        assert_true(ds_writer_mailbox(writer, 0, &error) >= 0);
        put_wide_rows(200);
        put_fillers(writer, 1, MIB, 0);
        flush(writer);
        assert_fillers(live_segment(&reader), 1, MIB, 0);
    }
}

TEST(a_segment_takes_no_descriptor_before_its_first_reader)
{
    unsigned before = count_descriptors("");
    struct ds_writer *unread = create_writer(default_options());
    for (unsigned version = 0; version < 3; version++) {
        put_fillers(unread, 64, 64 * KIB, version);
        flush(unread);
        assert_int_equal(count_descriptors(""), before);
    }
    struct ds_reader late;
    open_reader(&late, unread, DS_NODE_ANY);
    assert_fillers(live_segment(&late), 64, 64 * KIB, 2);
    assert_int_equal(count_descriptors(""), before + 1 + ds_writer_descriptors(unread));
    ds_reader_close(&late);
    ds_writer_destroy(unread);
}

TEST(a_move_leaves_behind_the_values_that_are_about_to_be_replaced)
{
    put_text(writer, 0, "key", "kept");
    for (unsigned version = 0; version < 8; version++) {
        size_t size = 64 * KIB + version * KIB;
        for (uint32_t row = 0; row < 100; row++)
            ds_writer_expect_put(writer, 0, row, "filler");
        put_fillers(writer, 100, size, version);
        uint64_t generation = ds_writer_segment(writer).header->generation;
        assert_true(used() < 115 * size);
        assert_int_equal(live_segment(&reader).header->generation, generation);
        assert_fillers(live_segment(&reader), 100, size, version);
    }
    assert_text(live_segment(&reader), 0, "key", "kept");
}

TEST(an_expected_put_that_changes_nothing_loses_nothing)
{
    put_fillers(writer, 10, KIB, 0);
    flush(writer);
    for (uint32_t row = 0; row < 10; row++)
        ds_writer_expect_put(writer, 0, row, "filler");
    put_fillers(writer, 10, KIB, 0);
    assert_true(try_filler(writer, 10, 4 * MIB, 0, &error));
    flush(writer);
    assert_fillers(live_segment(&reader), 10, KIB, 0);
}

static uint64_t bytes_of_second_replica(void)
{
    const struct ds_replica *replica = ds_writer_replica(writer, 1);
    struct stat file = {0};
    assert_true(replica == NULL || fstat(replica->fd, &file) == 0);
    return (uint64_t)file.st_blocks * 512;
}

TEST(by_default_further_replicas_add_at_most_64_mib_in_all_generations)
{
    struct ds_writer_options options = default_options();
    options.replica_budget = DS_BUDGET_AUTO;
    restart_store(options);
    assert_true(ds_writer_mailbox(writer, 0, &error) >= 0);
    uint64_t most = 0;
    for (uint32_t row = 0; row < 80; row++) {
        uint64_t old = bytes_of_second_replica(),
                 generation = live_segment(&reader).header->generation;
        assert_true(try_filler(writer, row, MIB, 0, &error));
        flush(writer);
        bool has_moved = live_segment(&reader).header->generation != generation;
        most = MAX(most, bytes_of_second_replica() + (has_moved ? old : 0));
    }
    assert_true(most > 16 * MIB && most <= 64 * MIB);
    assert_fillers(live_segment(&reader), 80, MIB, 0);
}

int test_writer(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(values_are_put_replaced_and_removed),
        STORE_TEST(keys_with_the_same_hash_stay_apart),
        cmocka_unit_test(texts_that_differ_in_any_one_byte_are_not_the_same),
        STORE_TEST(what_the_format_cannot_hold_is_refused),
        STORE_TEST(a_row_is_walked_in_the_order_of_its_puts),
        STORE_TEST(unchanged_values_are_not_written_again),
        STORE_TEST(rows_share_small_values),
        STORE_TEST(overwritten_values_are_reclaimed),
        STORE_TEST(removed_values_are_reclaimed),
        STORE_TEST(spare_capacity_takes_no_memory),
        STORE_TEST(a_new_generation_has_next_to_nothing_dead),
        STORE_TEST(max_size_caps_the_segment),
        STORE_TEST(max_size_does_not_count_what_earlier_flushes_overwrote),
        STORE_TEST(the_file_size_limit_gives_an_error_and_no_signal),
        STORE_TEST(each_numa_node_has_a_replica_until_the_budget_is_spent),
        STORE_TEST(a_new_numa_node_leaves_the_other_replicas_alone),
        STORE_TEST(a_numa_node_whose_replica_fails_shares_the_first),
        STORE_TEST(a_generation_that_cannot_be_replicated_is_made_once),
        STORE_TEST(a_generation_that_cannot_be_compacted_stays_live),
        STORE_TEST(a_put_ends_when_only_dead_bytes_exceed_the_budget),
        STORE_TEST(a_segment_takes_no_descriptor_before_its_first_reader),
        STORE_TEST(a_move_leaves_behind_the_values_that_are_about_to_be_replaced),
        STORE_TEST(an_expected_put_that_changes_nothing_loses_nothing),
        STORE_TEST(by_default_further_replicas_add_at_most_64_mib_in_all_generations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

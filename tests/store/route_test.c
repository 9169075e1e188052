/* Wrong advice would only show as slow gets, so these check where it leads. The property test
 * checks the answers on every route. */
#include <stdio.h>

#include "tests/store/fixture.h"

enum {
    ROWS = 20,
    VALUE_SIZE = 128,
};

struct rows {
    unsigned keys;
    bool own_names;
};

/* The entry is valid until the next call. */
static struct ds_entry entry_in(struct rows rows, uint32_t row, unsigned key)
{
    static char name[32], value[VALUE_SIZE];
    snprintf(name, sizeof(name), "key.%u.%u", key, rows.own_names ? row : 0);
    fill_randomly(value, sizeof(value), (uint64_t)row << 32 | key);
    return entry_of(0, row, name, value, sizeof(value));
}

static void put_row(struct rows rows, uint32_t row)
{
    for (unsigned key = 0; key < rows.keys; key++)
        put(writer, entry_in(rows, row, key));
}

static struct ds_segment put_rows(struct rows rows)
{
    assert_true(ds_writer_expect_rows(writer, 0, ROWS, &error));
    for (uint32_t row = 0; row < ROWS; row++)
        put_row(rows, row);
    flush(writer);
    return live_segment(&reader);
}

static ds_ref value_ref(struct ds_segment segment, ds_ref map, struct ds_name name)
{
    struct ds_key_id id = {0};
    assert_int_equal(ds_find_key(segment, name, &id), DS_FOUND);
    const struct ds_map *row = ds_address(segment, map);
    ds_ref value = ds_probe_row(segment, map, row->size, id);
    assert_int_not_equal(value, 0);
    return value;
}

TEST(a_short_row_holds_its_values_close)
{
    struct rows rows = {.keys = 4};
    struct ds_segment segment = put_rows(rows);
    struct ds_route route = ds_route_to(segment, 0, 7);
    assert_int_equal(route.shape, DS_SHORT_ROWS);
    for (unsigned key = 0; key < rows.keys; key++) {
        ds_ref value = value_ref(segment, route.map, entry_in(rows, 7, key).key);
        assert_true((value + 1 - route.map) * DS_UNIT + VALUE_SIZE <= DS_SHORT_ROW_BYTES);
    }
}

/* Row 0 is left out: the names lie between its values. */
static void assert_model_fits(struct ds_segment segment, struct rows rows)
{
    for (uint32_t row = 1; row < ROWS; row++) {
        struct ds_route route = ds_route_to(segment, 0, row);
        assert_int_equal(route.shape, DS_LONG_ROWS);
        for (unsigned key = 0; key < rows.keys; key++) {
            struct ds_name name = entry_in(rows, row, key).key;
            assert_int_equal(ds_guess_value(route, value_ref(segment, route.model, name)),
                             value_ref(segment, route.map, name));
        }
    }
}

TEST(long_rows_lie_like_the_model)
{
    struct rows rows = {.keys = 40};
    assert_model_fits(put_rows(rows), rows);
    force_generation();
    assert_model_fits(live_segment(&reader), rows);
    assert_true(ds_writer_expect_rows(writer, 0, 10 * ROWS, &error));
    flush(writer);
    assert_model_fits(live_segment(&reader), rows);
}

TEST(advice_follows_rows_that_grow_later)
{
    put_rows((struct rows){.keys = 2});
    struct rows rows = {.keys = 40};
    struct ds_segment segment = put_rows(rows);
    struct ds_route route = ds_route_to(segment, 0, 7);
    struct ds_name name = entry_in(rows, 7, 20).key;
    assert_int_equal(route.shape, DS_LONG_ROWS);
    assert_int_equal(ds_guess_value(route, value_ref(segment, route.model, name)),
                     value_ref(segment, route.map, name));
}

TEST(advice_ignores_other_tables)
{
    struct rows rows = {.keys = 4};
    put_rows(rows);
    put(writer, entry_of(1, 0, "a new name", (char[DS_SHORT_ROW_BYTES]){0}, DS_SHORT_ROW_BYTES));
    put_row(rows, ROWS);
    assert_int_equal(ds_route_to(ds_writer_segment(writer), 0, 7).shape, DS_SHORT_ROWS);
}

TEST(own_names_are_found_without_the_dictionary)
{
    struct rows rows = {.keys = 4, .own_names = true};
    struct ds_segment segment = put_rows(rows);
    struct ds_route route = ds_route_to(segment, 0, 7);
    assert_int_equal(route.shape, DS_OWN_NAMES);

    struct ds_segment writable = ds_writer_segment(writer);
    ((struct ds_header *)writable.header)->dictionary = 0;
    for (unsigned key = 0; key < rows.keys; key++) {
        struct ds_key_id id = {0};
        struct ds_name name = entry_in(rows, 7, key).key;
        assert_int_equal(ds_find_key_on_route(segment, route, name, false, &id), DS_ABSENT);
        assert_int_equal(ds_find_key_on_route(segment, route, name, true, &id), DS_FOUND);
        assert_true((id.ref - route.map) * DS_UNIT <= DS_SHORT_ROW_BYTES + DS_NAME_BYTES);
    }
}

static uint32_t slots_in(uint32_t row)
{
    ds_ref map;
    uint32_t slots = 0;
    assert_int_equal(ds_find_row(ds_writer_segment(writer), 0, row, &map, &slots), DS_FOUND);
    return slots;
}

TEST(one_large_row_enlarges_only_the_next)
{
    put_row((struct rows){.keys = 100}, 0);
    for (uint32_t row = 1; row < 4; row++)
        put_row((struct rows){.keys = 1}, row);
    assert_int_equal(slots_in(1), slots_in(0));
    assert_int_equal(slots_in(2), DS_SMALL_ROW);
    assert_int_equal(ds_route_to(ds_writer_segment(writer), 0, 0).shape, DS_SHORT_ROWS);
}

TEST(a_huge_row_does_not_make_the_next_outgrow_the_generation)
{
    put_row((struct rows){.keys = 15000}, 0);
    flush(writer);
    uint64_t generation = live_segment(&reader).header->generation;
    put_row((struct rows){.keys = 1}, 1);
    assert_int_equal(ds_writer_segment(writer).header->generation, generation);
}

int test_route(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_short_row_holds_its_values_close),
        STORE_TEST(long_rows_lie_like_the_model),
        STORE_TEST(advice_follows_rows_that_grow_later),
        STORE_TEST(advice_ignores_other_tables),
        STORE_TEST(own_names_are_found_without_the_dictionary),
        STORE_TEST(one_large_row_enlarges_only_the_next),
        STORE_TEST(a_huge_row_does_not_make_the_next_outgrow_the_generation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

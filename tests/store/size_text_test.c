#include "common/size_text.h"
#include "tests/store/unit.h"

TEST(sizes_are_read_as_people_type_them)
{
    static const struct {
        const char *text;
        uint64_t size;
    } cases[] = {{"0", 0},
                 {"4096", 4096},
                 {"12B", 12},
                 {"16k", 16 * KIB},
                 {" 64 MB\r\n", 64 * MIB},
                 {"1.5GiB", 1536 * MIB},
                 {".5m", 512 * KIB},
                 {"0.3K", 307},
                 {"2t", 2 * MIB * MIB},
                 {"18446744073709551615", UINT64_MAX}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint64_t size = 1;
        assert_true(parse_size(cases[i].text, &size));
        assert_int_equal(size, cases[i].size);
    }
}

TEST(anything_else_is_refused)
{
    static const char *const texts[] = {"",    " ",    "k",    "-1",        "1.5",
                                        "1kk", "1,5G", "0x10", "16777216T", "18446744073709551616"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        uint64_t size = 1;
        assert_false(parse_size(texts[i], &size));
        assert_int_equal(size, 1);
    }
}

int test_size_text(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_as_people_type_them),
        cmocka_unit_test(anything_else_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "adapter/map_ranges.h"

#include <stdlib.h>

#include "tests/store/unit.h"

static void assert_expansion(char *text, const char *expected)
{
    assert_non_null(text);
    assert_string_equal(text, expected);
    free(text);
}

TEST(node_ranges_keep_their_order_padding_and_suffix)
{
    assert_expansion(expand_node_ranges("pmix[login]"), "login");
    assert_expansion(expand_node_ranges("pmix[n[3:9-11,0]]"), "n009,n010,n011,n000");
    assert_expansion(expand_node_ranges("pmix[a[2:28]n01,x-1,[1:7-8],b[1:9]%s]"),
                     "a28n01,x-1,7,8,b9%s");
}

TEST(rank_ranges_keep_their_order_and_nodes)
{
    assert_expansion(expand_rank_ranges("pmix[0]"), "0");
    assert_expansion(expand_rank_ranges("pmix[9-11,0;1,3;999999999]"), "9,10,11,0;1,3;999999999");
}

TEST(other_maps_are_left_to_libpmix)
{
    static const char *const nodes[] = {
        "",           "raw:a,b",       "pmix[",          "pmix[]",          "pmix[a,,b]",
        "pmix[a]x",   "pmix[n[1-2]]",  "pmix[n[2:]]",    "pmix[n[1:9-10]]", "pmix[n[0:1]]",
        "pmix[n[2:1", "pmix[n[2:1-2]", "pmix[n[2:3-1]]", "pmix[n[2:1x]]",   "pmix[n[1:1]m[1:1]]"};
    static const char *const ranks[] = {"pmix[]",    "pmix[0;;1]", "pmix[0,]", "pmix[01]",
                                        "pmix[2-1]", "pmix[-1]",   "pmix[0-1", "pmix[4294967296]"};
    for (size_t i = 0; i < COUNT(nodes); i++)
        assert_null(expand_node_ranges(nodes[i]));
    for (size_t i = 0; i < COUNT(ranks); i++)
        assert_null(expand_rank_ranges(ranks[i]));
}

int test_map_ranges(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_ranges_keep_their_order_padding_and_suffix),
        cmocka_unit_test(rank_ranges_keep_their_order_and_nodes),
        cmocka_unit_test(other_maps_are_left_to_libpmix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

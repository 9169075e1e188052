/* The groups of unit tests. Each returns its number of failures. */
#ifndef TESTS_STORE_UNIT_H
#define TESTS_STORE_UNIT_H

#include "tests/store/support.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

int test_epoch(void);
int test_listener(void);
int test_map_ranges(void);
int test_reader(void);
int test_size_text(void);
int test_writer(void);

#endif

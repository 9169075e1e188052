/* A writer with one reader, set up for each test. The test fails if they leave anything behind. */
#ifndef TESTS_STORE_FIXTURE_H
#define TESTS_STORE_FIXTURE_H

#include "tests/store/unit.h"

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up_store, tear_down_store)

extern struct ds_writer *writer; /* a test that ends it sets it to NULL */
extern struct ds_reader reader;
extern struct ds_error error;

int set_up_store(void **state);
int tear_down_store(void **state);
void restart_store(struct ds_writer_options options);

/* Makes the writer publish a new generation. */
void force_generation(void);

#endif

/* What the store's tests share. Every function asserts that it succeeds. */
#ifndef TESTS_STORE_SUPPORT_H
#define TESTS_STORE_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dstore/placement.h"
#include "dstore/reader.h"
#include "dstore/writer.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define TOKEN UINT64_C(0x1234567890abcdef)
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (strstr(text, part) == NULL)                                                            \
            fail_msg("'%s' lacks '%s'", text, part);                                               \
    } while (0)

struct ds_writer_options default_options(void);
struct ds_writer *create_writer(struct ds_writer_options options);
void open_reader(struct ds_reader *reader, struct ds_writer *writer, int numa_node);

struct ds_entry entry_of(unsigned table, uint32_t row, const char *key, const void *data,
                         size_t size);
void put(struct ds_writer *writer, struct ds_entry entry);
void flush(struct ds_writer *writer);

/* As ds_lookup, with the entry's own hash. */
enum ds_result look_up(struct ds_segment segment, const struct ds_entry *entry,
                       struct ds_bytes *found);

/* These use table 0. A NULL text stands for no value. */
void put_text(struct ds_writer *writer, uint32_t row, const char *key, const char *text);
void assert_text(struct ds_segment segment, uint32_t row, const char *key, const char *text);

/* Puts a value of `size` bytes that no other row or version has, under the key "filler". */
bool try_filler(struct ds_writer *writer, uint32_t row, size_t size, unsigned version,
                struct ds_error *error);
void put_fillers(struct ds_writer *writer, uint32_t rows, size_t size, unsigned version);
void assert_fillers(struct ds_segment segment, uint32_t rows, size_t size, unsigned version);

/* For a reader that no other thread uses. */
struct ds_segment live_segment(struct ds_reader *reader);

/* How many of this process's descriptors or mappings have `part` in their name. */
unsigned count_descriptors(const char *part);
unsigned count_mappings(const char *part);

uint64_t next_random(uint64_t *state);
void fill_randomly(void *bytes, size_t size, uint64_t seed);

#endif

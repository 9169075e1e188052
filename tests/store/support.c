#include "tests/store/support.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct ds_writer_options default_options(void)
{
    return (struct ds_writer_options){
        .token = TOKEN, .encoding = 7, .max_size = 1024 * MIB, .replica_budget = 1024 * MIB};
}

struct ds_writer *create_writer(struct ds_writer_options options)
{
    struct ds_error error;
    struct ds_writer *writer = ds_writer_create(&options, &error);
    if (writer == NULL)
        fail_msg("creating a writer: %s", error.text);
    return writer;
}

void open_reader(struct ds_reader *reader, struct ds_writer *writer, int numa_node)
{
    struct ds_error error;
    int mailbox = ds_writer_mailbox(writer, numa_node, &error);
    if (mailbox < 0 || !ds_reader_open(reader, dup(mailbox), TOKEN, &error))
        fail_msg("opening a reader: %s", error.text);
}

struct ds_entry entry_of(unsigned table, uint32_t row, const char *key, const void *data,
                         size_t size)
{
    return (struct ds_entry){
        .table = table, .row = row, .key = ds_name_of(key), .value = {data, size, 0}};
}

void put(struct ds_writer *writer, struct ds_entry entry)
{
    struct ds_error error;
    if (!ds_writer_put(writer, &entry, &error))
        fail_msg("put: %s", error.text);
}

void flush(struct ds_writer *writer)
{
    struct ds_error error;
    if (!ds_writer_flush(writer, &error))
        fail_msg("flush: %s", error.text);
}

enum ds_result look_up(struct ds_segment segment, const struct ds_entry *entry,
                       struct ds_bytes *found)
{
    struct ds_key_id id;
    ds_prefetch_row(segment, ds_peek_row(segment, entry->table, entry->row));
    enum ds_result result = ds_find_key(segment, entry->key, &id);
    return result == DS_FOUND ? ds_find_value(segment, entry->table, entry->row, id, found)
                              : result;
}

void put_text(struct ds_writer *writer, uint32_t row, const char *key, const char *text)
{
    if (text == NULL)
        ds_writer_remove(writer, 0, row, key);
    else
        put(writer, entry_of(0, row, key, text, strlen(text) + 1));
}

void assert_text(struct ds_segment segment, uint32_t row, const char *key, const char *text)
{
    struct ds_bytes found = {0};
    assert_int_equal(ds_lookup(segment, 0, row, key, &found), text ? DS_FOUND : DS_ABSENT);
    if (text != NULL) {
        assert_int_equal(found.size, strlen(text) + 1);
        assert_string_equal(found.data, text);
    }
}

static void *make_filler(uint32_t row, size_t size, unsigned version)
{
    void *bytes = malloc(size);
    assert_non_null(bytes);
    fill_randomly(bytes, size, (uint64_t)version << 32 | row);
    return bytes;
}

bool try_filler(struct ds_writer *writer, uint32_t row, size_t size, unsigned version,
                struct ds_error *error)
{
    void *bytes = make_filler(row, size, version);
    struct ds_entry entry = entry_of(0, row, "filler", bytes, size);
    bool ok = ds_writer_put(writer, &entry, error);
    free(bytes);
    return ok;
}

void put_fillers(struct ds_writer *writer, uint32_t rows, size_t size, unsigned version)
{
    struct ds_error error;
    for (uint32_t row = 0; row < rows; row++)
        if (!try_filler(writer, row, size, version, &error))
            fail_msg("put: %s", error.text);
}

void assert_fillers(struct ds_segment segment, uint32_t rows, size_t size, unsigned version)
{
    for (uint32_t row = 0; row < rows; row++) {
        struct ds_bytes found = {0};
        void *expected = make_filler(row, size, version);
        assert_int_equal(ds_lookup(segment, 0, row, "filler", &found), DS_FOUND);
        assert_true(found.size == size && memcmp(found.data, expected, size) == 0);
        free(expected);
    }
}

struct ds_segment live_segment(struct ds_reader *reader)
{
    struct ds_thread *self = ds_epoch_enter();
    struct ds_mapping *mapping = ds_reader_live(reader);
    ds_epoch_leave(self);
    assert_non_null(mapping);
    return mapping != NULL ? mapping->segment : (struct ds_segment){0};
}

unsigned count_descriptors(const char *part)
{
    DIR *folder = opendir("/proc/self/fd");
    if (folder == NULL)
        abort();
    unsigned count = 0;
    for (const struct dirent *link; (link = readdir(folder)) != NULL;) {
        char target[256] = "";
        if (readlinkat(dirfd(folder), link->d_name, target, sizeof(target) - 1) > 0)
            count += strstr(target, part) != NULL;
    }
    closedir(folder);
    return count;
}

unsigned count_mappings(const char *part)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    unsigned count = 0;
    for (char line[1024]; fgets(line, sizeof(line), maps) != NULL;)
        count += strstr(line, part) != NULL;
    fclose(maps);
    return count;
}

uint64_t next_random(uint64_t *state)
{
    ++*state;
    return XXH3_64bits(state, sizeof(*state));
}

void fill_randomly(void *bytes, size_t size, uint64_t seed)
{
    uint64_t word = next_random(&seed);
    for (size_t at = 0; at < size; at += sizeof(word)) {
        memcpy((char *)bytes + at, &word, MIN(sizeof(word), size - at));
        word = word * UINT64_C(6364136223846793005) + 1;
    }
}

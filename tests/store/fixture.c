#include "tests/store/fixture.h"

struct ds_writer *writer;
struct ds_reader reader;
struct ds_error error;

static unsigned descriptors;

static void start_store(struct ds_writer_options options)
{
    descriptors = count_descriptors("");
    writer = create_writer(options);
    open_reader(&reader, writer, DS_NODE_ANY);
}

int set_up_store(void **state __attribute__((unused)))
{
    start_store(default_options());
    return 0;
}

int tear_down_store(void **state __attribute__((unused)))
{
    ds_reader_close(&reader);
    ds_writer_destroy(writer);
    assert_int_equal(count_descriptors(""), descriptors);
    assert_int_equal(count_mappings("memfd:shmstore"), 0);
    return 0;
}

void restart_store(struct ds_writer_options options)
{
    tear_down_store(NULL);
    start_store(options);
}

void force_generation(void)
{
    const struct ds_header *header = ds_writer_segment(writer).header;
    uint64_t generation = header->generation;
    assert_true(try_filler(writer, 0, header->capacity, generation, &error));
    put_text(writer, 0, "filler", NULL);
    flush(writer);
    assert_true(ds_writer_segment(writer).header->generation > generation);
}

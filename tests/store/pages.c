/* pages on|off: grows two replicas to 16 MiB with io_uring wanted or not, checks them, and prints
 * whether a ring was at work. */
#include <stdio.h>
#include <sys/stat.h>

#include "tests/store/support.h"

enum {
    ROWS = 2000,
    SIZE = 8 * KIB,
};

static bool ring_wanted;

static void replicas_grow(void **state __attribute__((unused)))
{
    struct ds_writer_options options = default_options();
    options.ring_from = ring_wanted ? MIB : 0;
    struct ds_writer *writer = create_writer(options);
    struct ds_reader readers[2];
    open_reader(&readers[0], writer, DS_NODE_ANY);
    open_reader(&readers[1], writer, DS_NODE_INTERLEAVED);

    put_fillers(writer, ROWS, SIZE, 0);
    printf("rings at work: %u\n", count_descriptors("io_uring"));
    flush(writer);
    assert_int_equal(count_descriptors("io_uring"), 0);

    for (unsigned i = 0; i < COUNT(readers); i++) {
        struct ds_segment segment = live_segment(&readers[i]);
        struct stat file;
        assert_fillers(segment, ROWS, SIZE, 0);
        assert_int_equal(fstat(ds_writer_replica(writer, i)->fd, &file), 0);
        assert_true((uint64_t)file.st_blocks * 512 <= segment.size);
        ds_reader_close(&readers[i]);
    }

    /* A draft may also go while the ring is busy with it. */
    put_fillers(writer, ROWS, SIZE, 1);
    ds_writer_abandon(writer);
    assert_int_equal(count_descriptors("io_uring") + count_mappings("memfd:shmstore"), 0);
}

int main(int argc, char **argv)
{
    ring_wanted = argc > 1 && strcmp(argv[1], "on") == 0;
    const struct CMUnitTest tests[] = {cmocka_unit_test(replicas_grow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* large-batch NODE: stores far more between two flushes than a draft starts with, as a large job's
 * fence does, into a replica for that NUMA node or, with "interleaved", for all. It prints where
 * the pages are as rank.c does, first without io_uring and then with it. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/numa/mappings.h"
#include "tests/store/support.h"

static void store_batch(int numa_node, uint64_t ring_from)
{
    struct ds_error error;
    struct ds_writer_options options = default_options();
    options.ring_from = ring_from;
    struct ds_writer *writer = create_writer(options);
    assert_true(ds_writer_mailbox(writer, numa_node, &error) >= 0);
    put_fillers(writer, 256, 64 * KIB, 0);
    flush(writer);

    unsigned pages[MAX_NODES] = {0};
    count_segment_pages(pages);
    printf("{\"node\":%d,\"pages\":[%u,%u,%u,%u]}\n", numa_node, pages[0], pages[1], pages[2],
           pages[3]);
    ds_writer_destroy(writer);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    int numa_node = strcmp(argv[1], "interleaved") == 0 ? DS_NODE_INTERLEAVED : atoi(argv[1]);
    store_batch(numa_node, 0);
    store_batch(numa_node, MIB);
    return EXIT_SUCCESS;
}

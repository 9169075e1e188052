/* sample segment|request|fence|column: prints a valid input for that fuzzer to start from. */
#include <err.h>
#include <stdio.h>

#include "adapter/column.h"
#include "dstore/handover.h"
#include "dstore/writer.h"

static void print_segment(void)
{
    struct ds_error error;
    struct ds_writer *writer =
        ds_writer_create(&(struct ds_writer_options){.max_size = 1 << 20}, &error);
    for (unsigned i = 0; i < 16; i++) {
        char key[16];
        snprintf(key, sizeof(key), "key%u", i % 7);
        struct ds_entry entry = {i / 12, i % 2, ds_name_of(key), 0, {"0123456789abcdef", i, i}};
        if (writer == NULL || !ds_writer_put(writer, &entry, &error))
            errx(1, "%s", error.text);
    }
    ds_writer_remove(writer, 0, 0, "key2");
    if (!ds_writer_flush(writer, &error))
        errx(1, "%s", error.text);
    const struct ds_header *header = ds_writer_segment(writer).header;
    fwrite(header, header->used, 1, stdout);
    ds_writer_destroy(writer);
}

/* One node with the numbered key "k", for which rank 5 has put the bytes "abc" and the string "d".
 */
static const unsigned char fence[] = {0, 2, 35,  2, 3, 2,  1, 2,   4,   'k', 0, 2, 25,
                                      2, 5, 2,   0, 2, 27, 3, 'a', 'b', 'c', 2, 0, 2,
                                      3, 4, 'd', 0, 2, 0,  2, 14,  7,   2,   0, 2};

static const struct {
    struct column_header header;
    struct column_run runs[2];
    uint32_t size, tag;
    char bytes[8];
} column = {{COLUMN_POOLED, 9, 2, 40}, {{0, 1, 0}, {4, 0, 1}}, 5, 3, "text"};

int main(int argc, char **argv)
{
    static const struct ds_request request = {
        .magic = DS_MAGIC, .format = DS_FORMAT, .operation = DS_ATTACH, .nspace = "job"};
    if (argc == 2 && strcmp(argv[1], "segment") == 0)
        print_segment();
    else if (argc == 2 && strcmp(argv[1], "fence") == 0)
        fwrite(fence, sizeof(fence), 1, stdout);
    else if (argc == 2 && strcmp(argv[1], "column") == 0)
        fwrite(&column, sizeof(column), 1, stdout);
    else
        fwrite(&request, sizeof(request), 1, stdout);
    return 0;
}

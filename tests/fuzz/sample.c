/* sample segment|request: prints a valid input for that fuzzer to start from. */
#include <err.h>
#include <stdio.h>

#include "dstore/handover.h"
#include "dstore/placement.h"
#include "dstore/writer.h"

static void print_segment(void)
{
    struct ds_error error;
    struct ds_writer *writer = ds_writer_create(&(struct ds_writer_options){.max_size = 1 << 20},
                                                DS_HOME_ANYWHERE, &error);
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

int main(int argc, char **argv)
{
    static const struct ds_request request = {
        .magic = DS_MAGIC, .format = DS_FORMAT, .operation = DS_ATTACH, .nspace = "job"};
    if (argc == 2 && strcmp(argv[1], "segment") == 0)
        print_segment();
    else
        fwrite(&request, sizeof(request), 1, stdout);
    return 0;
}

/* Takes the input for a column, and reads the values of its first, middle and last ranks. */
#include "adapter/column.h"
#include "adapter/codec.h"

static volatile uint64_t sink;

/* The real one would bring libpmix with it. */
size_t integer_size(uint32_t type)
{
    return type % 9;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    uint32_t ranks = 0, scratch;
    if (size >= sizeof(struct column_header))
        ranks = ((const struct column_header *)input)->ranks;
    const uint32_t asked[] = {0, 1, 2, ranks / 3, ranks / 2, ranks - 1, ranks};
    for (size_t i = 0; i < sizeof(asked) / sizeof(*asked); i++) {
        struct ds_bytes value = column_value((struct ds_bytes){input, size, 0}, asked[i], &scratch);
        if (value.data != NULL)
            sink = XXH3_64bits(value.data, value.size);
    }
    return 0;
}

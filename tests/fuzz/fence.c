/* Takes the input for a fence's data. Its first byte picks the framing. Every key and value that
 * the parser hands over is read to its end, so AddressSanitizer sees one that is not whole. */
#include "adapter/fence_parser.h"

static volatile uint64_t sink;

static pmix_status_t on_rank(const char *nspace, pmix_rank_t rank, void *has_rank)
{
    sink = rank + (nspace != NULL ? strlen(nspace) : 0);
    *(bool *)has_rank = true;
    return PMIX_SUCCESS;
}

static pmix_status_t on_value(const char *key, struct ds_bytes bytes, void *has_rank)
{
    bool is_whole_string = bytes.size == 0 || strnlen(bytes.data, bytes.size) == bytes.size - 1;
    if (!*(bool *)has_rank ||
        (bytes.tag != PMIX_BYTE_OBJECT && !(bytes.tag == PMIX_STRING && is_whole_string)))
        abort();
    sink = strlen(key) + XXH3_64bits(bytes.data, bytes.size);
    return PMIX_SUCCESS;
}

/* Stands in for libpmix's unpacker, and takes three bytes. */
static pmix_status_t on_packed_value(const char *key, struct wire *wire, void *has_rank)
{
    (void)has_rank;
    sink = key != NULL ? strlen(key) : 0;
    if (wire->end - wire->next < 3)
        return PMIX_ERR_UNPACK_READ_PAST_END_OF_BUFFER;
    wire->next += 3;
    return PMIX_SUCCESS;
}

static uint8_t *copy_part(struct wire part, size_t *size)
{
    *size = part.end - part.next;
    uint8_t *copy = *size != 0 ? malloc(*size) : NULL;
    return copy != NULL ? memcpy(copy, part.next, *size) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    if (size == 0)
        return 0;
    const struct fence_visitor visitor = {*input & 1,      true,     on_rank, on_value,
                                          on_packed_value, copy_part};
    parse_fence((struct wire){input + 1, input + size}, &visitor, &(bool){false});
    return 0;
}

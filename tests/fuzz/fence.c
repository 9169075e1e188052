/* Takes the input for a fence's data. Its first byte picks the framing. Every key and value that
 * the parser hands over is read to its end, so AddressSanitizer sees one that is not whole. */
#include "adapter/fence_parser.h"

static volatile uint64_t sink;

struct walk {
    size_t ranks;
};

static bool on_rank(const char *nspace, pmix_rank_t rank, void *walk)
{
    sink = rank + (nspace != NULL ? strlen(nspace) : 0);
    ((struct walk *)walk)->ranks++;
    return true;
}

static void on_value(const char *key, struct ds_bytes bytes, void *walk)
{
    bool is_whole_string = bytes.size == 0 || strnlen(bytes.data, bytes.size) == bytes.size - 1;
    if (((struct walk *)walk)->ranks == 0 ||
        (bytes.tag != PMIX_BYTE_OBJECT && !(bytes.tag == PMIX_STRING && is_whole_string)))
        abort();
    sink = strlen(key) + XXH3_64bits(bytes.data, bytes.size);
}

/* Stands in for libpmix's unpacker, and takes three bytes. */
static bool on_packed_value(const char *key, struct wire *wire, void *walk)
{
    (void)walk;
    sink = key != NULL ? strlen(key) : 0;
    if (wire->end - wire->next < 3)
        return false;
    wire->next += 3;
    return true;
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
    const struct fence_visitor visitor = {
        .framing = *input & 1,
        .collects = true,
        .kinds = 3,
        .rank = on_rank,
        .value = on_value,
        .packed_value = on_packed_value,
        .inflate = copy_part,
    };
    struct walk walk = {0};
    struct fence_summary summary =
        parse_fence((struct wire){input + 1, input + size}, &visitor, &walk);
    if (summary.ranks > walk.ranks)
        abort();
    if (!summary.damaged && summary.ranks != walk.ranks)
        abort();
    return 0;
}

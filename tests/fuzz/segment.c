/* Takes the input for a segment, walks it, and looks up whatever the walk finds. The copy is on the
 * heap and no larger than the input, so AddressSanitizer sees any read beyond it. */
#include <stdlib.h>

#include "dstore/walk.h"

enum {
    MAX_VISITS = 200 /* every row of a corrupt segment may claim to be huge */
};

static struct ds_segment segment;
static unsigned visits;
static volatile unsigned char sink;

static void read_ends(const void *bytes, size_t size)
{
    if (size > 0)
        sink = ((const unsigned char *)bytes)[0] ^ ((const unsigned char *)bytes)[size - 1];
}

static void look_up(unsigned table, uint32_t row, const char *key)
{
    struct ds_bytes found;
    ds_prefetch_row(segment, ds_peek_row(segment, table, row));
    if (ds_lookup(segment, table, row, key, &found) == DS_FOUND)
        read_ends(found.data, found.size);
}

static bool visit(const struct ds_entry *entry, void *unused __attribute__((unused)))
{
    read_ends(entry->key.text, entry->key.length + 1);
    read_ends(entry->value.data, entry->value.size);
    look_up(entry->table, entry->row + 1, entry->key.text);
    look_up(entry->table, entry->row, entry->key.text);
    return ++visits < MAX_VISITS;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    void *copy = size >= sizeof(struct ds_header) ? malloc(size) : NULL;
    if (copy == NULL)
        return 0;
    segment = (struct ds_segment){memcpy(copy, input, size), size};
    visits = 0;
    for (unsigned table = 0; table < DS_TABLES; table++) {
        for (uint32_t row = 0;
             ds_walk_row(segment, table, row, visit, NULL) && row < ds_row_limit(segment, table);)
            row++;
        look_up(table, 0, "key0");
        look_up(table, UINT32_MAX, "key1");
        look_up(table, 1, "unknown");
    }
    free(copy);
    return 0;
}

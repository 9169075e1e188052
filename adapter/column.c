#include "adapter/column.h"

#include "adapter/codec.h"

static uint32_t cell_in_runs(const struct column_run *runs, struct column_header header,
                             uint32_t rank)
{
    /* Where all runs have the same length, the first guess is right. */
    uint32_t low = 0, high = header.runs, guess = (uint64_t)rank * header.runs / header.ranks;
    for (; high - low > 1; guess = low + (high - low) / 2) {
        if (runs[guess].first_rank > rank)
            high = guess;
        else if (guess + 1 < high && runs[guess + 1].first_rank <= rank)
            low = guess + 1;
        else
            high = (low = guess) + 1;
    }
    return runs[low].first_cell + (rank - runs[low].first_rank) * runs[low].step;
}

static struct ds_bytes pooled_value(struct ds_bytes column, uint64_t offset)
{
    const struct ds_value *value = (const void *)((const char *)column.data + offset);
    if (offset % DS_UNIT != 0 || offset + DS_UNIT > column.size ||
        offset + DS_UNIT + value->size > column.size)
        return (struct ds_bytes){0};
    return (struct ds_bytes){value->bytes, value->size, value->tag};
}

struct ds_bytes column_value(struct ds_bytes column, uint32_t rank, uint32_t *scratch)
{
    const struct ds_bytes none = {0};
    if (column.size < sizeof(struct column_header))
        return none;
    struct column_header header = *(const struct column_header *)column.data;
    const void *cells = (const char *)column.data + sizeof(header);
    uint64_t size = header.runs != 0 ? (uint64_t)header.runs * sizeof(struct column_run)
                                     : (uint64_t)header.ranks * sizeof(uint32_t);
    if (rank >= header.ranks || sizeof(header) + size > column.size)
        return none;
    uint32_t cell =
        header.runs != 0 ? cell_in_runs(cells, header, rank) : ((const uint32_t *)cells)[rank];
    if (cell == 0)
        return none;
    if (header.type == COLUMN_POOLED)
        return pooled_value(column, header.pool + (uint64_t)(cell - 1) * DS_UNIT);

    /* The number holds the integer's bytes as they lie in memory, padded with zeros. */
    size = integer_size(header.type);
    *scratch = cell - 1;
    return size <= sizeof(*scratch) ? (struct ds_bytes){scratch, size, header.type} : none;
}

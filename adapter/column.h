/* A column holds one key's job data for all ranks, as a single value of the segment. Each rank has
 * a cell: zero if it lacks the key, or else one more than a number. That number is the value
 * itself, if the column has an integer type, or the unit in the pool at which a ds_value starts.
 *
 * Most keys are constant on a node or count up with the rank, so the cells are kept as runs. A
 * column that would need too many runs lists all cells. */
#ifndef ADAPTER_COLUMN_H
#define ADAPTER_COLUMN_H

#include "dstore/lookup.h"

#define COLUMN_POOLED 0 /* in place of a type */

struct column_header {
    uint32_t type;
    uint32_t ranks;
    uint32_t runs; /* that follow; if zero, `ranks` cells follow */
    uint32_t pool; /* its offset from the header, in bytes */
};

/* It ends where the next one starts. The arithmetic wraps round. */
struct column_run {
    uint32_t first_rank;
    uint32_t first_cell;
    uint32_t step;
};

/* The column is not trusted. An integer is built in *scratch. The data is NULL if there is none. */
struct ds_bytes column_value(struct ds_bytes column, uint32_t rank, uint32_t *scratch);

#endif

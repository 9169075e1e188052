#include "server_glue/columns.h"

#include <sys/param.h>

#include "adapter/codec.h"
#include "adapter/column.h"
#include "server_glue/fallback.h"

enum {
    MAX_COLUMNS = 32, /* a job whose ranks have keys of their own must not get a column for each */
    RECENT_VALUES = 4096,
    MAX_POOL = 1 << 30,
};

struct column {
    const char *key; /* the host's, or a literal */
    uint32_t type;
    bool has_exceptions; /* some ranks have the key in their rows */
    uint32_t *cells;
    char *pool;
    size_t pool_size, pool_capacity;
    uint32_t *recent; /* the cells of pooled values, by hash, for ranks to share */
};

struct columns {
    struct job *job;
    uint32_t ranks;
    size_t count;
    struct column *by_place[MAX_COLUMNS];
    struct column all[MAX_COLUMNS];
};

struct columns *columns_create(struct job *job, uint32_t ranks)
{
    struct columns *columns = calloc(1, sizeof(*columns));
    if (columns != NULL) {
        columns->job = job;
        columns->ranks = ranks;
    }
    return columns;
}

static struct column *add_column(struct columns *columns, const char *key, uint32_t type)
{
    size_t size = integer_size(type);
    struct column column = {key, size != 0 && size <= sizeof(uint32_t) ? type : COLUMN_POOLED,
                            .cells = NULL};
    if (columns->count == MAX_COLUMNS)
        return NULL;
    column.cells = calloc((size_t)columns->ranks + RECENT_VALUES, sizeof(*column.cells));
    if (column.cells == NULL) {
        give_up_for_status(columns->job, "registering the job", PMIX_ERR_NOMEM);
        return NULL;
    }
    column.recent = column.cells + columns->ranks;
    columns->all[columns->count] = column;
    return &columns->all[columns->count++];
}

static struct column *column_for(struct columns *columns, size_t place, const char *key,
                                 uint32_t type)
{
    struct column **guess = &columns->by_place[place % MAX_COLUMNS];
    if (*guess != NULL && strcmp((*guess)->key, key) == 0)
        return *guess;
    for (size_t i = 0; i < columns->count; i++)
        if (strcmp(columns->all[i].key, key) == 0)
            return *guess = &columns->all[i];
    return *guess = add_column(columns, key, type);
}

/* Returns the value's cell, or zero if the pool has no room. */
static uint32_t pool_value(struct column *column, struct ds_bytes bytes)
{
    uint32_t *recent = &column->recent[XXH3_64bits(bytes.data, bytes.size) % RECENT_VALUES];
    if (*recent != 0) {
        const struct ds_value *known =
            (const void *)(column->pool + (size_t)(*recent - 1) * DS_UNIT);
        if (known->size == bytes.size && known->tag == bytes.tag &&
            (bytes.size == 0 || memcmp(known->bytes, bytes.data, bytes.size) == 0))
            return *recent;
    }
    size_t start = column->pool_size, end = start + DS_UNIT + roundup((size_t)bytes.size, DS_UNIT);
    if (end > column->pool_capacity) {
        char *larger = end <= MAX_POOL ? realloc(column->pool, 2 * end) : NULL;
        if (larger == NULL)
            return 0;
        column->pool = larger;
        column->pool_capacity = 2 * end;
    }
    struct ds_value *value = memset(column->pool + start, 0, end - start);
    *value = (struct ds_value){bytes.size, bytes.tag};
    if (bytes.size != 0)
        memcpy(value->bytes, bytes.data, bytes.size);
    column->pool_size = end;
    return *recent = start / DS_UNIT + 1;
}

/* Returns zero for a value that does not fit the column. */
static uint32_t cell_for(struct column *column, const pmix_value_t *value)
{
    uint32_t number = 0;
    struct encoded encoded;
    if (column->type != COLUMN_POOLED) {
        if (value->type != column->type)
            return 0;
        memcpy(&number, &value->data, integer_size(column->type));
        return number + 1;
    }
    if (encode_value(value, &encoded) != PMIX_SUCCESS)
        return 0;
    number = pool_value(column, encoded.bytes);
    release_encoded(&encoded);
    return number;
}

void columns_put(struct columns *columns, pmix_rank_t rank, size_t place, const char *key,
                 const pmix_value_t *value)
{
    struct column *column = column_for(columns, place, key, value->type);
    if (column != NULL && (column->cells[rank] = cell_for(column, value)) != 0) {
        if (column->has_exceptions)
            job_remove(columns->job, TABLE_RANK, rank, key);
        return;
    }
    if (column != NULL)
        column->has_exceptions = true;
    job_put(columns->job, TABLE_RANK, rank, key, value);
}

/* Returns the number of runs, and fills them in unless `runs` is NULL. */
static uint32_t find_runs(const uint32_t *cells, uint32_t ranks, struct column_run *runs)
{
    uint32_t count = 0;
    for (uint32_t first = 0, end; first < ranks; first = end, count++) {
        uint32_t step = first + 1 < ranks ? cells[first + 1] - cells[first] : 0;
        for (end = first + 1; end < ranks && cells[end] - cells[end - 1] == step;)
            end++;
        if (runs != NULL)
            runs[count] = (struct column_run){first, cells[first], step};
    }
    return count;
}

static void publish_column(struct job *job, const struct column *column, uint32_t ranks)
{
    uint32_t runs = find_runs(column->cells, ranks, NULL);
    size_t plain_size = ranks * sizeof(uint32_t), runs_size = runs * sizeof(struct column_run);
    struct column_header header = {column->type, ranks, runs_size < plain_size ? runs : 0,
                                   roundup(sizeof(header) + MIN(runs_size, plain_size), DS_UNIT)};
    char *bytes = calloc(1, header.pool + column->pool_size);
    if (bytes == NULL) {
        give_up_for_status(job, "registering the job", PMIX_ERR_NOMEM);
        return;
    }
    memcpy(bytes, &header, sizeof(header));
    if (header.runs != 0)
        find_runs(column->cells, ranks, (struct column_run *)(bytes + sizeof(header)));
    else
        memcpy(bytes + sizeof(header), column->cells, plain_size);
    if (column->pool_size != 0)
        memcpy(bytes + header.pool, column->pool, column->pool_size);
    job_put_encoded(job, TABLE_INDEX, INDEX_COLUMNS, column->key,
                    (struct ds_bytes){bytes, header.pool + column->pool_size, PMIX_BYTE_OBJECT});
    free(bytes);
}

void columns_publish(struct columns *columns)
{
    job_put_number(columns->job, TABLE_INDEX, INDEX_JOB, INDEX_RANK_COUNT, columns->ranks);
    for (size_t i = 0; i < columns->count; i++)
        publish_column(columns->job, &columns->all[i], columns->ranks);
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; columns != NULL && i < columns->count; i++) {
        free(columns->all[i].cells);
        free(columns->all[i].pool);
    }
    free(columns);
}

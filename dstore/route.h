/* Ways to wait for memory once in a lookup, not once for each object on its path. They follow the
 * writer's advice on a table's rows. Wrong advice costs time, and never changes an answer. */
#ifndef DSTORE_ROUTE_H
#define DSTORE_ROUTE_H

#include "dstore/lookup.h"

enum {
    DS_CACHE_LINE = 64,
    DS_VALUE_BYTES = 3 * DS_CACHE_LINE, /* enough for the usual address */
    DS_NAME_BYTES = 3 * DS_CACHE_LINE,  /* what a short row's own names add to it */
    DS_DRIFT_BYTES = 4 * DS_CACHE_LINE, /* values differ in size from row to row */
};

/* What a directory tells of a row before any of the row has arrived. */
struct ds_route {
    ds_ref map; /* zero if there is no such row */
    ds_ref model;
    enum ds_shape shape;
};

/* Unchecked: a prefetch cannot fault. */
DS_INLINE void ds_prefetch(struct ds_segment segment, ds_ref ref, int from, int to)
{
#pragma GCC unroll 16
    for (int offset = from; offset < to; offset += DS_CACHE_LINE)
        __builtin_prefetch((const char *)ds_address(segment, ref) + offset);
}

/* Starts to load a row, and unless it is long, its values. Call it before hashing the key. */
DS_INLINE struct ds_route ds_route_to(struct ds_segment segment, unsigned table, uint32_t row)
{
    struct ds_route route = {0};
    const struct ds_directory *directory;
    uint32_t rows;
    if (ds_find_directory(segment, table, &directory, &rows) != DS_FOUND)
        return route;
    route.map = ds_map_of_row(directory, rows, row);
    /* Relaxed: it is only advice, and the model's ref has an acquire load of its own. */
    uint32_t advice = atomic_load_explicit(&directory->advice, memory_order_relaxed);
    route.shape = advice / DS_MAX_ROWS;

    if (DS_UNLIKELY(route.shape == DS_LONG_ROWS)) {
        ds_prefetch(segment, route.map, 0, DS_CACHE_LINE);
        route.model = ds_map_of_row(directory, rows, advice % DS_MAX_ROWS);
        return route;
    }
    ds_prefetch(segment, route.map, 0, DS_SHORT_ROW_BYTES);
    if (DS_UNLIKELY(route.shape == DS_OWN_NAMES))
        ds_prefetch(segment, route.map, DS_SHORT_ROW_BYTES, DS_SHORT_ROW_BYTES + DS_NAME_BYTES);
    return route;
}

/* Where a value would be if the route's row lay like the model. */
DS_INLINE ds_ref ds_guess_value(struct ds_route route, ds_ref in_model)
{
    return route.map + (in_model - route.model);
}

/* All lookups read the model, so it stays in the cache. It tells where the slot and the value of a
 * long row are likely to be, and both are loaded at once. */
DS_INLINE enum ds_result ds_find_key_by_model(struct ds_segment segment, struct ds_route route,
                                              struct ds_name name, struct ds_key_id *id)
{
    uint32_t size;
    if (ds_count_at(segment, route.model, sizeof(uint64_t), &size) != DS_FOUND || size == 0)
        return ds_find_key(segment, name, id);

    /* Most keys are in the first slot that is probed, so this need not wait for the dictionary. */
    uint32_t first = name.hash & (size - 1);
    ds_prefetch(segment, route.map + 1 + first, 0, DS_CACHE_LINE);
    ds_ref value = ds_slot_ref(ds_slot_at(segment, route.model, first));
    if (value != 0)
        ds_prefetch(segment, ds_guess_value(route, value), 0, DS_VALUE_BYTES);

    enum ds_result result = ds_find_key(segment, name, id);
    if (result == DS_FOUND && (value = ds_probe_row(segment, route.model, size, *id)) != 0)
        ds_prefetch(segment, ds_guess_value(route, value), -DS_DRIFT_BYTES,
                    DS_VALUE_BYTES + DS_DRIFT_BYTES);
    return result;
}

/* A row's own names lie behind it, and their dictionary outgrows the cache. */
DS_INLINE enum ds_result ds_find_key_by_row(struct ds_segment segment, ds_ref map,
                                            struct ds_name name, struct ds_key_id *id)
{
    uint32_t size;
    if (ds_count_at(segment, map, sizeof(uint64_t), &size) != DS_FOUND)
        return ds_find_key(segment, name, id);
    for (uint32_t probe = 0; probe < size; probe++) {
        ds_ref key = ds_slot_name(ds_slot_at(segment, map, (name.hash + probe) & (size - 1)));
        if (key == 0)
            break;
        if (ds_match_key(segment, key, name, id) == DS_FOUND)
            return DS_FOUND;
    }
    return ds_find_key(segment, name, id);
}

/* As ds_find_key. A key that is not `expected` in the row can be refused without waiting for it. */
DS_INLINE enum ds_result ds_find_key_on_route(struct ds_segment segment, struct ds_route route,
                                              struct ds_name name, bool expected,
                                              struct ds_key_id *id)
{
    if (DS_UNLIKELY(route.shape == DS_LONG_ROWS))
        return ds_find_key_by_model(segment, route, name, id);
    if (DS_UNLIKELY(route.shape == DS_OWN_NAMES && expected))
        return ds_find_key_by_row(segment, route.map, name, id);
    return ds_find_key(segment, name, id);
}

#endif

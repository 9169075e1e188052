/* Expands the maps that libpmix writes as ranges, as early 4.2 releases do by default. */
#ifndef ADAPTER_MAP_RANGES_H
#define ADAPTER_MAP_RANGES_H

/* Both return a text to free, or NULL unless the map is exactly as libpmix would write it. */

/* "pmix[login,n[2:9-10]b]" gives "login,n09b,n10b". */
char *expand_node_ranges(const char *map);

/* "pmix[0-2;3,5]" gives "0,1,2;3,5". */
char *expand_rank_ranges(const char *map);

#endif

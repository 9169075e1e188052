/* A job's node map and process map, as a host registers them. */
#ifndef ADAPTER_MAPS_H
#define ADAPTER_MAPS_H

#include "adapter/libpmix.h"

/* Both return a text to free, or NULL. The first is like "a,b", and the second like "0,1;2,3".
 * An element may be empty, and then does not count. */
char *node_map_text(const pmix_value_t *map);
char *process_map_text(const pmix_value_t *map);

#endif

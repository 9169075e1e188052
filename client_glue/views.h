/* The zero-copy API as the plugin provides it. libshmstore.so, which needs no libpmix, finds this
 * behind the one symbol that the plugin exports. */
#ifndef CLIENT_GLUE_VIEWS_H
#define CLIENT_GLUE_VIEWS_H

#include "include/shmstore.h"

/* The two files may come from different releases: append to these, and change nothing. */
struct view_functions {
    size_t size; /* of this struct */
    __typeof__(shmstore_open) *open;
    __typeof__(shmstore_view) *view;
    __typeof__(shmstore_view_range) *view_range;
    __typeof__(shmstore_release) *release;
};

/* Every handle starts with a pointer to them, and so does the symbol, this far in. */
#define VIEW_FUNCTIONS_OFFSET 1024

extern const struct view_functions view_functions;

#endif

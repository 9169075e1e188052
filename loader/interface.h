/* What the loader and a build know of each other. They may have been installed at different times,
 * so any change to these structs needs a new BUILD_SYMBOL. */
#ifndef LOADER_INTERFACE_H
#define LOADER_INTERFACE_H

#include <stdbool.h>

#define BUILD_SYMBOL shmstore_build_2

struct build_request {
    /* Returns the text of a parameter as libpmix has read it, or NULL for an unknown name. */
    const char *(*parameter)(const char *name);
    bool named; /* the parameter gds names shmstore */
};

enum build_reply {
    BUILD_SERVES,
    BUILD_HAS_ATTACHED,
    BUILD_NOT_NEEDED, /* in a tool, or in a rank that gets no segment */
    BUILD_DOES_NOT_FIT,
};

struct build {
    /* For BUILD_DOES_NOT_FIT, it points *cause to a text. */
    enum build_reply (*prepare)(const struct build_request *request, const char **cause);
    void *module;
    const struct view_functions *views;
};

#endif

/* What the loader and a side know of each other. A side is the rank side, or a server's build. They
 * may have been installed at different times, so any change to these needs a new SIDE_SYMBOL. */
#ifndef LOADER_INTERFACE_H
#define LOADER_INTERFACE_H

#include "adapter/release.h"
#include "joblog/writer.h"

#define SIDE_SYMBOL shmstore_side_4

#define QUOTE(name) #name
#define TEXT_OF(macro) QUOTE(macro)
#define SIDE_NAME TEXT_OF(SIDE_SYMBOL)

struct side_request {
    /* Returns the text of a parameter as libpmix has read it, or NULL for an unknown name. */
    const char *(*parameter)(const char *name);
    struct release release;
    const struct job_log *log; /* for a server; it lasts as long as the process */
    bool named;                /* the parameter gds names shmstore */
    bool build_fits;           /* the server's build for this release has been tried, and fits */
};

enum side_reply {
    SIDE_TAKES_PART,
    SIDE_NOT_NEEDED,   /* in a tool, or in a rank that gets no segment */
    SIDE_IS_THE_OTHER, /* the rank side in a server, or a build in any other process */
    SIDE_DOES_NOT_FIT,
};

struct side {
    /* For SIDE_DOES_NOT_FIT, it points *cause to a text. */
    enum side_reply (*prepare)(const struct side_request *request, const char **cause);
    void *module;
    const struct view_functions *views; /* NULL in a server */
};

#endif

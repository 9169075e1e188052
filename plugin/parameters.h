/* The plugin's parameters, PMIX_MCA_gds_shmstore_NAME. One table serves registration, parsing and
 * `shmstore check`. */
#ifndef PLUGIN_PARAMETERS_H
#define PLUGIN_PARAMETERS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "dstore/placement.h"

enum ring_use {
    RING_AUTO,
    RING_ON,
    RING_OFF,
};

struct settings {
    bool enable;
    bool quiet;
    bool verbose;
    bool trace;
    bool direct_get;
    bool topology;
    enum ds_numa numa;
    uint64_t replica_budget;
    uint64_t max_size;
    enum ring_use io_uring;
    char log[PATH_MAX];
};

struct parameter {
    const char *name;
    const char *default_text;
    const char *expected; /* completes "it must be" */
    const char *help;
    bool for_server; /* or else for ranks */
    /* Leaves the settings alone if the text is not valid. */
    bool (*parse)(const char *text, struct settings *settings);
};

enum {
    PARAMETER_COUNT = 11
};

extern const struct parameter parameters[PARAMETER_COUNT];

/* Returns the text that the user gave for a parameter, or NULL. */
typedef const char *(*parameter_text_fn)(const char *name);

/* A text that is not understood leaves the default in place. */
struct settings read_settings(parameter_text_fn text_of);

/* Says so in one line if the parameter's text is not understood. */
void report_bad_setting(const char *name, parameter_text_fn text_of);

/* Reads "1", "off", "Yes" and the like. Leaves `on` alone if the text is none of them. */
bool parse_switch(const char *text, bool *on);

#endif

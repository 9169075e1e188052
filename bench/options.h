/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "bench/job.h"
#include "bench/stores.h"

enum {
    MAX_REPEATS = 100
};

struct options {
    struct job job;
    const char *stores; /* as typed; NULL for all */
    char **program;     /* the command after "--", or NULL */
    bool has_registration;
    uint32_t repeats;
    bool json;
    bool list;
};

/* Both exit with status 2 on a mistake. The first also handles --help and --version. */
struct options options_parse(int argc, char **argv);
void options_narrow_stores(const struct options *options, struct stores *stores);

#endif

/* What each rank publishes, whether it is real or absent. It is what get-latency's ranks do. */
#ifndef BENCH_LAUNCHERS_VALUES_H
#define BENCH_LAUNCHERS_VALUES_H

enum {
    KEYS = 4,
    VALUE_SIZE = 128,
};

#endif

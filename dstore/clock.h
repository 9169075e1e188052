/* The time, for deadlines and durations. */
#ifndef DSTORE_CLOCK_H
#define DSTORE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t ds_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif

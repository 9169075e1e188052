#include "bench/timing.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double percentile(double *samples, size_t count, double percent)
{
    if (count == 0)
        return NAN;
    qsort(samples, count, sizeof(*samples), compare_doubles);
    double position = (count - 1) * percent / 100;
    size_t below = position;
    if (below + 1 == count)
        return samples[below];
    return samples[below] + (position - below) * (samples[below + 1] - samples[below]);
}

double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

double seconds_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

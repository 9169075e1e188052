#ifndef BENCH_COLLECTS_DATA_H
#define BENCH_COLLECTS_DATA_H

#include <pmix.h>

/* Whether a fence with these directives collects the ranks' values. */
static inline bool collects_data(const pmix_info_t info[], size_t info_count)
{
    for (size_t i = 0; i < info_count; i++)
        if (PMIX_CHECK_KEY(&info[i], PMIX_COLLECT_DATA))
            return PMIX_INFO_TRUE(&info[i]);
    return false;
}

#endif

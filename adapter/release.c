#include "adapter/release.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct release parse_release(const char *text)
{
    int number = 0;
    char *end = (char *)text + strcspn(text, "0123456789");
    for (int part = 0; part < 3; part++) {
        if (part > 0 && *end++ != '.')
            return (struct release){0};
        size_t digits = strspn(end, "0123456789");
        if (digits == 0 || digits > 2)
            return (struct release){0};
        number = number * 100 + (int)strtoul(end, &end, 10);
    }
    return (struct release){number, *end != '\0' && *end != ' '};
}

/* For a size or an offset on x86-64 that takes in so many locks, which are larger on aarch64. */
#define LOCKS(count, bytes) ((bytes) + (count) * (sizeof(pthread_mutex_t) - 40))

/* clang-format off */
static const struct release_layout layouts[] = {
    /* first, last   object         globals          and its fields      nspace           compat         callback */
    {30200, 30205, 16,            1016,            264, 280, 288, 304, 464,             160,           0},
    {40000, 40000, 16,            1040,            264, 280, 288, 304, 456,             160,           0},
    {40001, 40001, 16,            1096,            328, 344, 352, 368, 464,             168,           0},
    {40100, 40100, 16,            1128,            328, 344, 352, 368, 560,             168,           0},
    {40101, 40102, 16,            1144,            328, 344, 352, 368, 560,             168,           0},
    {40103, 40103, LOCKS(1, 112), LOCKS(17, 2776), 328, 344, 352, 368, LOCKS(13, 1808), LOCKS(3, 456), 0},
    {40200, 40202, LOCKS(1, 112), LOCKS(18, 2944), 328, 344, 352, 376, LOCKS(13, 1808), LOCKS(3, 456), 0},
    {40203, 40209, LOCKS(1, 112), LOCKS(18, 2952), 328, 344, 352, 376, LOCKS(13, 1808), LOCKS(3, 456), 0},
    {50000, 50001, LOCKS(1, 120), LOCKS(18, 3096), 328, 344, 352, 376, LOCKS(13, 1912), LOCKS(3, 480), LOCKS(6, 1112)},
    {50002, 50008, LOCKS(1, 120), LOCKS(18, 3064), 328, 344, 352, 376, LOCKS(13, 1912), LOCKS(3, 480), LOCKS(6, 1112)},
    {50009, 50009, LOCKS(1, 120), LOCKS(18, 3080), 328, 352, 368, 392, LOCKS(13, 1912), LOCKS(3, 480), LOCKS(6, 1112)},
    {50010, 50011, LOCKS(1, 120), LOCKS(18, 3080), 328, 352, 368, 392, LOCKS(13, 1904), LOCKS(3, 472), LOCKS(6, 1112)},
    {60000, 60000, LOCKS(1, 120), LOCKS(18, 3064), 328, 344, 352, 376, LOCKS(13, 1912), LOCKS(3, 480), LOCKS(6, 1112)},
    {60100, 60100, LOCKS(1, 120), LOCKS(18, 3088), 336, 360, 376, 400, LOCKS(13, 1904), LOCKS(3, 472), LOCKS(6, 1136)},
    {70000, 70000, 72,            2584,            336, 360, 376, 400, 1400,            488,           0},
};
/* clang-format on */

const struct release_layout *layout_of(int release)
{
    for (size_t i = sizeof(layouts) / sizeof(*layouts); i-- > 0;)
        if (layouts[i].first <= release)
            return layouts[i].first / 100 == release / 100 ? &layouts[i] : NULL;
    return NULL;
}

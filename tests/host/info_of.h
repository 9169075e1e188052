/* A pmix_info_t that borrows its value, and so needs no release. */
#ifndef TESTS_HOST_INFO_OF_H
#define TESTS_HOST_INFO_OF_H

#include <pmix.h>

static inline pmix_info_t info_of(const char *key, pmix_value_t value)
{
    pmix_info_t info = {.value = value};
    PMIX_LOAD_KEY(info.key, key);
    return info;
}

#endif

/* Seeded values of every type. They live until values_forget. */
#ifndef TESTS_DIFFERENTIAL_VALUES_H
#define TESTS_DIFFERENTIAL_VALUES_H

#include <pmix.h>

#include "tests/host/info_of.h"

/* A "type" here is a PMIx type, or an edge case of one, such as the empty string. */
extern const size_t value_type_count;
const char *value_type_name(size_t type);
bool value_type_suits_server(size_t type);
pmix_value_t value_make(size_t type);
pmix_value_t value_make_any(void);

pmix_value_t value_make_text(size_t length);
pmix_value_t value_make_bytes(size_t size);
pmix_value_t value_make_topology(void);
void values_forget(void);

/* These own nothing. */
#define INFO_ARRAY(infos, count)                                                                   \
    ((pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &(pmix_data_array_t){PMIX_INFO, count, infos}})

static inline pmix_value_t number_value(uint32_t number)
{
    return (pmix_value_t){PMIX_UINT32, .data.uint32 = number};
}

static inline pmix_value_t flag_value(bool flag)
{
    return (pmix_value_t){PMIX_BOOL, .data.flag = flag};
}

/* How much of pmix_value_t's union the type fills, or 0 if it is no plain number. */
size_t value_scalar_size(pmix_data_type_t type);

#endif

/* Seeded values of every type. They live until values_forget. */
#ifndef TESTS_DIFFERENTIAL_VALUES_H
#define TESTS_DIFFERENTIAL_VALUES_H

#include <pmix.h>

/* A "type" here is a PMIx type, or an edge case of one, such as the empty string. */
extern const size_t value_type_count;
const char *value_type_name(size_t type);
pmix_value_t value_make(size_t type);
pmix_value_t value_make_any(void);

pmix_value_t value_make_text(size_t length);
pmix_value_t value_make_bytes(size_t size);
pmix_value_t value_make_topology(void);
void values_forget(void);

/* How much of pmix_value_t's union the type fills, or 0 if it is no plain number. */
size_t value_scalar_size(pmix_data_type_t type);

#endif

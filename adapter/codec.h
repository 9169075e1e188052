/* Turns a PMIx value into a segment's bytes and back. Integers, strings and byte objects are kept
 * as they are in memory, tagged with their type. libpmix packs the rest, as it does to send them,
 * so floating-point numbers are rounded as they are under hash. */
#ifndef ADAPTER_CODEC_H
#define ADAPTER_CODEC_H

#include "adapter/libpmix.h"
#include "dstore/lookup.h"

#define TAG_PACKED (UINT32_C(1) << 16) /* beside the type */

/* The bytes may point into the value. */
struct encoded {
    struct ds_bytes bytes;
    char *allocated;
};

pmix_status_t encode_value(const pmix_value_t *value, struct encoded *encoded);

static inline void release_encoded(struct encoded *encoded)
{
    free(encoded->allocated);
}

/* The bytes are not trusted. On failure the value needs no release. */
pmix_status_t decode_value(struct ds_bytes bytes, pmix_value_t *value);

/* Both give false for another type, and the first also for a negative number. */
bool decode_number(struct ds_bytes bytes, uint32_t *number);
bool decode_text(struct ds_bytes bytes, const char **text);

/* Does to a value what PMIx_Get does if GET_EXPANDS_STRINGS. */
pmix_status_t expand_string(pmix_value_t *value);

#endif

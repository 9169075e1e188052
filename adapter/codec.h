/* Turns a PMIx value into a segment's bytes and back. Integers, strings and byte objects are kept
 * as they are in memory, tagged with their type. libpmix packs the rest, as it does to send them,
 * so floating-point numbers are rounded as they are under hash.
 *
 * A rank may have another release than its server. So values are packed by the packer of PMIx 3,
 * which every release has. A type that is newer needs a newer packer, whose number is in the tag.
 * A rank that lacks that packer cannot decode the value, and asks its server as under hash. */
#ifndef ADAPTER_CODEC_H
#define ADAPTER_CODEC_H

#include "adapter/standard.h"
#include "dstore/lookup.h"

#define COMMON_PACKER 3
#define PACKER_SINCE_4_1 41            /* releases disagree on what that of 4.0 writes */
#define TAG_PACKED (UINT32_C(1) << 16) /* beside the type */
#define TAG_PACKER_SHIFT 17

static inline pmix_data_type_t type_in_tag(uint32_t tag)
{
    return (pmix_data_type_t)tag;
}

/* The bytes may point into the value. */
struct encoded {
    struct ds_bytes bytes;
    char *allocated;
};

/* Zero for a type that is not kept as an integer. */
size_t integer_size(uint32_t type);

pmix_status_t encode_value(const pmix_value_t *value, struct encoded *encoded);

static inline void release_encoded(struct encoded *encoded)
{
    free(encoded->allocated);
}

bool any_value_encodes_exactly(const pmix_value_t *value);

/* Whether the value is sure to come out of a segment just as it went in. */
DS_INLINE bool encodes_exactly(const pmix_value_t *value)
{
    /* A registration has a million values of these types. */
    return value->type == PMIX_UINT32 || value->type == PMIX_UINT16 ||
           value->type == PMIX_PROC_RANK || value->type == PMIX_STRING ||
           any_value_encodes_exactly(value);
}

/* Whether `bytes` are what encode_value makes of the value. */
bool encodes_as(const pmix_value_t *value, struct ds_bytes bytes);

pmix_status_t decode_any_value(struct ds_bytes bytes, pmix_value_t *value);

/* The bytes are not trusted. On failure the value needs no release. */
DS_INLINE pmix_status_t decode_value(struct ds_bytes bytes, pmix_value_t *value)
{
    /* Most of what MPI libraries get is of these two types. */
    if (bytes.tag == PMIX_UINT32 && bytes.size == sizeof(uint32_t)) {
        *value = (pmix_value_t){.type = PMIX_UINT32};
        memcpy(&value->data.uint32, bytes.data, sizeof(uint32_t));
        return PMIX_SUCCESS;
    }
    char *copy;
    if (bytes.tag != PMIX_BYTE_OBJECT || bytes.size == 0 || (copy = malloc(bytes.size)) == NULL)
        return decode_any_value(bytes, value);
    value->type = PMIX_BYTE_OBJECT;
    value->data.bo = (pmix_byte_object_t){memcpy(copy, bytes.data, bytes.size), bytes.size};
    return PMIX_SUCCESS;
}

/* Both give false for another type, and the first also for a negative number. */
bool decode_number(struct ds_bytes bytes, uint32_t *number);
bool decode_text(struct ds_bytes bytes, const char **text);

static inline bool number_in(const pmix_value_t *value, uint32_t *number)
{
    return decode_number((struct ds_bytes){&value->data, sizeof(*number), value->type}, number);
}

/* Does to a value what PMIx_Get does if GET_EXPANDS_STRINGS. */
pmix_status_t expand_string(pmix_value_t *value);

#endif

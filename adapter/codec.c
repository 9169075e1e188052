#include "adapter/codec.h"

#include "adapter/kval.h"

#define SIZE_OF(member) sizeof(((pmix_value_t *)NULL)->data.member)

size_t integer_size(uint32_t type)
{
    static const uint8_t sizes[] = {
        [PMIX_BOOL] = SIZE_OF(flag),     [PMIX_BYTE] = SIZE_OF(byte),
        [PMIX_SIZE] = SIZE_OF(size),     [PMIX_PID] = SIZE_OF(pid),
        [PMIX_INT] = SIZE_OF(integer),   [PMIX_UINT] = SIZE_OF(uint),
        [PMIX_INT8] = SIZE_OF(int8),     [PMIX_UINT8] = SIZE_OF(uint8),
        [PMIX_INT16] = SIZE_OF(int16),   [PMIX_UINT16] = SIZE_OF(uint16),
        [PMIX_INT32] = SIZE_OF(int32),   [PMIX_UINT32] = SIZE_OF(uint32),
        [PMIX_INT64] = SIZE_OF(int64),   [PMIX_UINT64] = SIZE_OF(uint64),
        [PMIX_STATUS] = SIZE_OF(status), [PMIX_PROC_RANK] = SIZE_OF(rank),
    };
    return type < sizeof(sizes) ? sizes[type] : 0;
}

/* Trying to pack would not do, since a packer prints the types that it lacks. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool can_pack(const struct packer *packer, const pmix_value_t *value)
{
    const pmix_data_array_t *array = value->type == PMIX_DATA_ARRAY ? value->data.darray : NULL;
    pmix_data_type_t type = array != NULL ? array->type : value->type;
    for (size_t i = 0; array != NULL && array->array != NULL &&
                       (type == PMIX_INFO || type == PMIX_VALUE) && i < array->size;
         i++)
        if (!can_pack(packer, type == PMIX_INFO ? &((pmix_info_t *)array->array)[i].value
                                                : &((pmix_value_t *)array->array)[i]))
            return false;
    return type == PMIX_UNDEF || packer->type_name(type) != NULL;
}

static struct packer packer_for(const pmix_value_t *value)
{
    static const uint32_t oldest_first[] = {COMMON_PACKER, PACKER_SINCE_4_1};
    struct packer packer;
    for (size_t i = 0; i < sizeof(oldest_first) / sizeof(*oldest_first); i++)
        if (find_packer(oldest_first[i], &packer) && can_pack(&packer, value))
            return packer;
    find_packer(NEWEST_PACKER, &packer);
    return packer;
}

pmix_status_t encode_value(const pmix_value_t *value, struct encoded *encoded)
{
    const void *data = &value->data;
    size_t size = integer_size(value->type);
    uint32_t tag = value->type;
    pmix_status_t status = PMIX_SUCCESS;
    encoded->allocated = NULL;

    if (value->type == PMIX_BYTE_OBJECT) {
        data = value->data.bo.bytes;
        size = data != NULL ? value->data.bo.size : 0;
    } else if (value->type == PMIX_STRING) {
        data = value->data.string;
        size = data != NULL ? strlen(data) + 1 : 0;
    } else if (size == 0) {
        pmix_buffer_t buffer;
        struct packer packer = packer_for(value);
        borrow_buffer(&buffer, BUFFER_WITHOUT_TYPES, NULL, 0);
        status = packer.pack(&buffer, value, 1, PMIX_VALUE);
        data = encoded->allocated = contents_of(&buffer)->base_ptr;
        size = contents_of(&buffer)->bytes_used;
        tag |= TAG_PACKED | packer.number << TAG_PACKER_SHIFT;
    }
    encoded->bytes = (struct ds_bytes){data, (uint32_t)size, tag};
    if (status == PMIX_SUCCESS && size > UINT32_MAX)
        status = PMIX_ERR_OUT_OF_RESOURCE;
    if (status != PMIX_SUCCESS)
        release_encoded(encoded);
    return status;
}

static bool is_exact_type(pmix_data_type_t type)
{
    switch (type) {
    case PMIX_STRING:
    case PMIX_BYTE_OBJECT:
    case PMIX_COMPRESSED_STRING:
    case PMIX_PROC:
    case PMIX_PROC_CPUSET:
    case PMIX_DEVICE_DIST:
    case PMIX_ENDPOINT:
    case PMIX_COORD:
    case PMIX_GEOMETRY:
        return true;
    default:
        return integer_size(type) != 0;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool any_value_encodes_exactly(const pmix_value_t *value)
{
    if (value->type != PMIX_DATA_ARRAY)
        return is_exact_type(value->type);
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    for (size_t i = 0; i < count; i++)
        if (!any_value_encodes_exactly(&infos[i].value))
            return false;
    return count != 0 || (value->data.darray != NULL && is_exact_type(value->data.darray->type));
}

bool encodes_as(const pmix_value_t *value, struct ds_bytes bytes)
{
    struct encoded encoded;
    if (encode_value(value, &encoded) != PMIX_SUCCESS)
        return false;
    bool same = encoded.bytes.tag == bytes.tag && encoded.bytes.size == bytes.size &&
                (bytes.size == 0 || memcmp(encoded.bytes.data, bytes.data, bytes.size) == 0);
    release_encoded(&encoded);
    return same;
}

static pmix_status_t unpack_value(struct ds_bytes bytes, pmix_value_t *value)
{
    struct packer packer;
    pmix_data_type_t type = type_in_tag(bytes.tag);
    if (!find_packer(bytes.tag >> TAG_PACKER_SHIFT, &packer) ||
        (type != PMIX_UNDEF && packer.type_name(type) == NULL))
        return PMIX_ERR_UNKNOWN_DATA_TYPE;
    pmix_buffer_t buffer;
    borrow_buffer(&buffer, BUFFER_WITHOUT_TYPES, bytes.data, bytes.size);
    pmix_status_t status = packer.unpack(&buffer, value, &(int32_t){1}, PMIX_VALUE);
    if (status != PMIX_SUCCESS)
        value->type = PMIX_UNDEF; /* half-built, it is safer leaked than released */
    return status;
}

static pmix_status_t copy_out(struct ds_bytes bytes, char **copy)
{
    if (bytes.size == 0)
        return PMIX_SUCCESS;
    *copy = malloc(bytes.size);
    if (*copy == NULL)
        return PMIX_ERR_NOMEM;
    memcpy(*copy, bytes.data, bytes.size);
    return PMIX_SUCCESS;
}

pmix_status_t decode_any_value(struct ds_bytes bytes, pmix_value_t *value)
{
    const char *text;
    memset(value, 0, sizeof(*value));
    if (bytes.tag == PMIX_BYTE_OBJECT) {
        value->type = PMIX_BYTE_OBJECT;
        value->data.bo.size = bytes.size;
        return copy_out(bytes, &value->data.bo.bytes);
    }
    if (bytes.tag == PMIX_STRING && (bytes.size == 0 || decode_text(bytes, &text))) {
        value->type = PMIX_STRING;
        return copy_out(bytes, &value->data.string);
    }
    if (bytes.size != 0 && bytes.size == integer_size(bytes.tag)) {
        value->type = (pmix_data_type_t)bytes.tag;
        memcpy(&value->data, bytes.data, bytes.size);
        return PMIX_SUCCESS;
    }
    return bytes.tag & TAG_PACKED ? unpack_value(bytes, value) : PMIX_ERR_UNPACK_FAILURE;
}

bool decode_number(struct ds_bytes bytes, uint32_t *number)
{
    bool is_signed = bytes.tag == PMIX_INT || bytes.tag == PMIX_INT32;
    if (bytes.size != sizeof(*number) ||
        !(is_signed || bytes.tag == PMIX_UINT32 || bytes.tag == PMIX_UINT))
        return false;
    memcpy(number, bytes.data, sizeof(*number));
    return !is_signed || *number <= INT32_MAX;
}

bool decode_text(struct ds_bytes bytes, const char **text)
{
    *text = bytes.data;
    return bytes.tag == PMIX_STRING && bytes.size != 0 && (*text)[bytes.size - 1] == '\0';
}

pmix_status_t expand_string(pmix_value_t *value)
{
    char *text = decompress_string(value->data.bo);
    free(value->data.bo.bytes);
    *value = (pmix_value_t){.type = PMIX_STRING, .data.string = text};
    return text != NULL ? PMIX_SUCCESS : PMIX_ERR_NOMEM;
}

#include "tools/value.h"

#include <ctype.h>
#include <err.h>

#include "adapter/codec.h"
#include "common/text.h"

enum form {
    FORM_OTHER, /* libpmix describes it */
    FORM_SIGNED,
    FORM_UNSIGNED,
    FORM_BOOL,
    FORM_REAL,
    FORM_STRING,
    FORM_BYTES,
    FORM_PROC,
    FORM_ARRAY,
    FORM_VALUE,
    FORM_INFO,
};

struct shape {
    enum form form;
    size_t size; /* in an array */
};

static struct shape shape_of(pmix_data_type_t type)
{
    static const struct shape shapes[] = {
        [PMIX_INT] = {FORM_SIGNED, sizeof(int)},
        [PMIX_INT8] = {FORM_SIGNED, 1},
        [PMIX_INT16] = {FORM_SIGNED, 2},
        [PMIX_INT32] = {FORM_SIGNED, 4},
        [PMIX_INT64] = {FORM_SIGNED, 8},
        [PMIX_PID] = {FORM_SIGNED, sizeof(pid_t)},
        [PMIX_TIME] = {FORM_SIGNED, sizeof(time_t)},
        [PMIX_STATUS] = {FORM_SIGNED, sizeof(pmix_status_t)},
        [PMIX_UINT] = {FORM_UNSIGNED, sizeof(unsigned)},
        [PMIX_BYTE] = {FORM_UNSIGNED, 1},
        [PMIX_UINT8] = {FORM_UNSIGNED, 1},
        [PMIX_UINT16] = {FORM_UNSIGNED, 2},
        [PMIX_UINT32] = {FORM_UNSIGNED, 4},
        [PMIX_UINT64] = {FORM_UNSIGNED, 8},
        [PMIX_SIZE] = {FORM_UNSIGNED, sizeof(size_t)},
        [PMIX_PROC_RANK] = {FORM_UNSIGNED, sizeof(pmix_rank_t)},
        [PMIX_BOOL] = {FORM_BOOL, sizeof(bool)},
        [PMIX_FLOAT] = {FORM_REAL, sizeof(float)},
        [PMIX_DOUBLE] = {FORM_REAL, sizeof(double)},
        [PMIX_STRING] = {FORM_STRING, sizeof(char *)},
        [PMIX_BYTE_OBJECT] = {FORM_BYTES, sizeof(pmix_byte_object_t)},
        [PMIX_COMPRESSED_STRING] = {FORM_BYTES, sizeof(pmix_byte_object_t)},
        [PMIX_COMPRESSED_BYTE_OBJECT] = {FORM_BYTES, sizeof(pmix_byte_object_t)},
        [PMIX_PROC] = {FORM_PROC, sizeof(pmix_proc_t)},
        [PMIX_DATA_ARRAY] = {FORM_ARRAY, sizeof(pmix_data_array_t)},
        [PMIX_VALUE] = {FORM_VALUE, sizeof(pmix_value_t)},
        [PMIX_INFO] = {FORM_INFO, sizeof(pmix_info_t)},
    };
    return type < sizeof(shapes) / sizeof(*shapes) ? shapes[type] : (struct shape){FORM_OTHER, 0};
}

struct type_name {
    char text[40];
};

/* PMIX_BYTE_OBJECT is "byte_object". */
static struct type_name type_name(pmix_data_type_t type)
{
    struct type_name name;
    const char *upper = PMIx_Data_type_string(type);
    upper += strncmp(upper, "PMIX_", strlen("PMIX_")) == 0 ? strlen("PMIX_") : 0;
    snprintf(name.text, sizeof(name.text), "%s", upper);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)tolower(*letter);
    return name;
}

static uint64_t unsigned_at(const void *item, size_t size)
{
    return size == 1   ? *(const uint8_t *)item
           : size == 2 ? *(const uint16_t *)item
           : size == 4 ? *(const uint32_t *)item
                       : *(const uint64_t *)item;
}

static int64_t signed_at(const void *item, size_t size)
{
    uint64_t sign = UINT64_C(1) << (size * CHAR_BIT - 1);
    return (int64_t)((unsigned_at(item, size) ^ sign) - sign);
}

static json_object *description_json(const pmix_value_t *value)
{
    char *text = NULL;
    if (value->type != PMIX_UNDEF)
        PMIx_Data_print(&text, "", (void *)value, PMIX_VALUE);
    json_object *json = json_string(text);
    free(text);
    return json;
}

/* NOLINTBEGIN(misc-no-recursion): arrays nest no deeper than libpmix recursed to unpack them. */

static void write_typed(json_object *json, const pmix_value_t *value);
static json_object *array_json(const pmix_data_array_t *array);

static json_object *item_json(struct shape shape, const void *item)
{
    const pmix_byte_object_t *bytes = item;
    const pmix_proc_t *proc = item;
    const pmix_info_t *info = item;
    switch (shape.form) {
    case FORM_SIGNED:
        return json_int(signed_at(item, shape.size));
    case FORM_UNSIGNED:
        return json_uint(unsigned_at(item, shape.size));
    case FORM_BOOL:
        return json_boolean(unsigned_at(item, shape.size) != 0);
    case FORM_REAL:
        return json_double(shape.size == sizeof(float) ? *(const float *)item
                                                       : *(const double *)item);
    case FORM_STRING:
        return json_string(*(char *const *)item);
    case FORM_BYTES:
        return json_hex(bytes->bytes, bytes->size);
    case FORM_ARRAY:
        return array_json(item);
    case FORM_OTHER:
        return NULL;
    default:
        break;
    }
    json_object *json = json_new_object();
    if (shape.form == FORM_PROC) {
        json_set(json, "nspace",
                 json_string_n(proc->nspace, strnlen(proc->nspace, sizeof(proc->nspace))));
        json_set(json, "rank", json_uint(proc->rank));
    } else if (shape.form == FORM_INFO) {
        json_set(json, "key", json_string_n(info->key, strnlen(info->key, sizeof(info->key))));
        write_typed(json, &info->value);
    } else {
        write_typed(json, item);
    }
    return json;
}

static json_object *array_json(const pmix_data_array_t *array)
{
    struct shape shape = shape_of(array->type);
    if (shape.form == FORM_OTHER && array->size > 0)
        return description_json(&(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = (void *)array});
    json_object *json = json_new_array();
    for (size_t i = 0; array->array && i < array->size; i++)
        json_append(json, item_json(shape, (const char *)array->array + i * shape.size));
    return json;
}

static json_object *content_json(const pmix_value_t *value)
{
    struct shape shape = shape_of(value->type);
    bool is_pointer = shape.form == FORM_PROC || shape.form == FORM_ARRAY;
    if (shape.form == FORM_OTHER || shape.form == FORM_VALUE || shape.form == FORM_INFO)
        return description_json(value);
    if (is_pointer && !value->data.ptr)
        return NULL;
    return item_json(shape, is_pointer ? value->data.ptr : &value->data);
}

static void write_typed(json_object *json, const pmix_value_t *value)
{
    json_set(json, "type", json_string(type_name(value->type).text));
    json_set(json, "value", content_json(value));
    /* JSON cannot hold such a string's bytes. */
    const char *string = value->type == PMIX_STRING ? value->data.string : NULL;
    if (string && !text_is_utf8(string, strlen(string)))
        json_set(json, "hex", json_hex(string, strlen(string)));
}

/* NOLINTEND(misc-no-recursion) */

static bool decode(struct ds_bytes bytes, bool may_unpack, pmix_value_t *value)
{
    if ((bytes.tag & TAG_PACKED) && !may_unpack)
        return false;
    /* A copy, which no forger can change between the check and the use. */
    void *copy = malloc((size_t)bytes.size + 1);
    if (!copy)
        errx(EXIT_FAILURE, "out of memory");
    bytes.data = memcpy(copy, bytes.data, bytes.size);
    pmix_status_t status = decode_value(bytes, value);
    free(copy);
    if (value->type != type_in_tag(bytes.tag))
        return false; /* libpmix passes over a type that it does not know */
    if (status == PMIX_SUCCESS && value->type == PMIX_COMPRESSED_STRING)
        status = expand_string(value);
    return status == PMIX_SUCCESS;
}

void value_write(json_object *json, struct ds_bytes bytes, bool may_unpack)
{
    pmix_value_t value;
    if (decode(bytes, may_unpack, &value)) {
        write_typed(json, &value);
        PMIX_VALUE_DESTRUCT(&value);
    } else {
        json_set(json, "type", json_string("undecoded"));
        json_set(json, "value", json_hex(bytes.data, bytes.size));
    }
}

void value_print(FILE *out, struct ds_bytes bytes, bool may_unpack)
{
    pmix_value_t value;
    if (!decode(bytes, may_unpack, &value)) {
        fputs("undecoded ", out);
        json_print_inline(out, json_hex(bytes.data, bytes.size));
        return;
    }
    fprintf(out, "%s ", type_name(value.type).text);
    if (value.type == PMIX_STRING && value.data.string)
        text_print_quoted(out, value.data.string, strlen(value.data.string));
    else
        json_print_inline(out, content_json(&value));
    PMIX_VALUE_DESTRUCT(&value);
}

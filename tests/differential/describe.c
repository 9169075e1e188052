#include "tests/differential/describe.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/differential/turns.h"
#include "tests/differential/values.h"
#include "tests/host/must.h"

enum {
    LONGEST_SHOWN = 40
};

#define WRITE(...) fprintf(scenario.transcript, __VA_ARGS__)

void describe_proc(const pmix_proc_t *proc)
{
    WRITE("\t%s:", proc->nspace);
    if (proc->rank == PMIX_RANK_WILDCARD)
        WRITE("WILDCARD");
    else if (proc->rank == PMIX_RANK_UNDEF)
        WRITE("UNDEF");
    else if (proc->rank == PMIX_RANK_INVALID)
        WRITE("INVALID");
    else
        WRITE("%u", proc->rank);
}

void describe_key(const char *key)
{
    size_t length = key ? strlen(key) : 0;
    if (length > LONGEST_SHOWN)
        WRITE("\t%.4s..%s(%zu)", key, key + length - 4, length);
    else
        WRITE("\t%s", key ?: "NULL");
}

void describe_scope(pmix_scope_t scope)
{
    static const char *const names[] = {[PMIX_LOCAL] = "local",
                                        [PMIX_REMOTE] = "remote",
                                        [PMIX_GLOBAL] = "global",
                                        [PMIX_INTERNAL] = "internal"};
    WRITE("\t%s", names[scope]);
}

void describe_status(pmix_status_t status)
{
    WRITE("\t%s", status == PMIX_SUCCESS         ? "SUCCESS"
                  : status == PMIX_ERR_NOT_FOUND ? "NOT-FOUND"
                                                 : PMIx_Error_string(status));
}

static void write_digest(const void *bytes, size_t size)
{
    if (bytes)
        WRITE("%zu#%016" PRIx64, size, XXH64(bytes, size, 0));
    else
        WRITE("%zu#NULL", size);
}

static void write_text(const char *text, size_t length)
{
    size_t printable = 0;
    while (text && printable < length && isprint((unsigned char)text[printable]))
        printable++;
    if (text && printable == length && length <= LONGEST_SHOWN)
        WRITE("\"%.*s\"", (int)length, text);
    else
        write_digest(text, length);
}

/* As the string that it holds: only the type tells the two apart. */
static void write_compressed_text(const pmix_byte_object_t *compressed)
{
    uint8_t *text;
    size_t size;
    if (!PMIx_Data_decompress((uint8_t *)compressed->bytes, compressed->size, &text, &size)) {
        write_digest(compressed->bytes, compressed->size);
        return;
    }
    write_text((char *)text, strnlen((char *)text, size));
    free(text);
}

static void write_scalar(const pmix_value_t *value, size_t size)
{
    uint64_t number = 0;
    if (size > sizeof number) {
        write_digest(&value->data, size);
        return;
    }
    memcpy(&number, &value->data, size);
    WRITE("%" PRIu64, number);
}

static pmix_data_buffer_t pack(const pmix_value_t *value)
{
    pmix_data_buffer_t buffer = {0};
    MUST(PMIx_Data_pack(NULL, &buffer, (void *)value, 1, PMIX_VALUE));
    return buffer;
}

static void write_packed(const pmix_value_t *value)
{
    pmix_data_buffer_t buffer = pack(value);
    write_digest(buffer.base_ptr, buffer.bytes_used);
    free(buffer.base_ptr);
}

void describe_value(const pmix_value_t *value)
{
    if (!value) {
        WRITE("\tNO-VALUE");
        return;
    }
    WRITE("\t%s ", PMIx_Data_type_string(value->type));
    switch (value->type) {
    case PMIX_STRING:
        write_text(value->data.string, value->data.string ? strlen(value->data.string) : 0);
        break;
    case PMIX_COMPRESSED_STRING:
        write_compressed_text(&value->data.bo);
        break;
    case PMIX_BYTE_OBJECT:
    case PMIX_REGEX:
        write_digest(value->data.bo.bytes, value->data.bo.size);
        break;
    default:
        if (value_scalar_size(value->type))
            write_scalar(value, value_scalar_size(value->type));
        else
            write_packed(value);
    }
}

/* A socket rounds floating-point numbers. */
static void describe_value_as_sent(const pmix_value_t *value)
{
    pmix_data_buffer_t buffer = pack(value);
    pmix_value_t received = {0};
    MUST(PMIx_Data_unpack(NULL, &buffer, &received, &(int32_t){1}, PMIX_VALUE));
    describe_value(&received);
    PMIx_Value_destruct(&received);
    free(buffer.base_ptr);
}

/* Writes such as qualified{colour=2 shape=1}, and gives the value. */
static const pmix_info_t *describe_qualified_key(const pmix_data_array_t *parts)
{
    const pmix_info_t *infos = must_have(parts->array);
    describe_key(infos->key);
    for (size_t i = 1; i < parts->size; i++) {
        WRITE("%s%s=", i == 1 ? "{" : " ", infos[i].key);
        if (infos[i].value.type == PMIX_STRING)
            WRITE("%s", infos[i].value.data.string);
        else
            WRITE("%u", infos[i].value.data.uint32);
    }
    WRITE("}");
    return infos;
}

/* The order of the keys in the array of a node, app or rank means nothing. */
static bool describe_as_set(const pmix_value_t *value)
{
    const pmix_data_array_t *array = value->type == PMIX_DATA_ARRAY ? value->data.darray : NULL;
    const pmix_info_t *infos =
        array && array->type == PMIX_INFO && array->size ? array->array : NULL;
    if (!infos || !PMIX_CHECK_RESERVED_KEY(infos->key))
        return false;
    uint64_t sum = 0;
    for (const pmix_info_t *info = infos; info < infos + array->size; info++) {
        pmix_data_buffer_t buffer = pack(&info->value);
        sum += XXH64(buffer.base_ptr, buffer.bytes_used, XXH64(info->key, strlen(info->key), 0));
        free(buffer.base_ptr);
    }
    WRITE("\tSET %zu#%016" PRIx64, array->size, sum);
    return true;
}

void describe_list(const pmix_value_t *value)
{
    if (!value || value->type != PMIX_DATA_ARRAY || value->data.darray->type != PMIX_INFO) {
        describe_value(value);
        return;
    }
    WRITE("\tLIST");
    const pmix_info_t *entries = value->data.darray->array;
    for (size_t i = 0; entries && i < value->data.darray->size; i++) {
        const pmix_info_t *entry = &entries[i];
        if (PMIX_CHECK_KEY(entry, PMIX_QUALIFIED_VALUE))
            entry = describe_qualified_key(entry->value.data.darray);
        else
            describe_key(entry->key);
        if (PMIX_CHECK_KEY(entry, PMIX_SERVER_URI) || PMIX_CHECK_KEY(entry, PMIX_MYSERVER_URI))
            WRITE("\tanother port in each run");
        else if (!describe_as_set(&entry->value))
            describe_value(&entry->value);
    }
}

void begin_write(const char *event, const pmix_proc_t *owner, const char *key, pmix_scope_t scope,
                 const pmix_value_t *value)
{
    begin_line(event);
    describe_proc(owner);
    describe_key(key);
    describe_scope(scope);
    describe_value(value);
    describe_value_as_sent(value);
}

void end_line(pmix_status_t status)
{
    describe_status(status);
    WRITE("\n");
}

void record_call(const char *event, pmix_status_t status)
{
    begin_line(event);
    end_line(status);
}

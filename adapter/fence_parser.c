#include "adapter/fence_parser.h"

#include <stdlib.h>

#define ENDED PMIX_ERR_UNPACK_READ_PAST_END_OF_BUFFER

#define TRY(call)                                                                                  \
    do {                                                                                           \
        pmix_status_t status_ = (call);                                                            \
        if (DS_UNLIKELY(status_ != PMIX_SUCCESS))                                                  \
            return status_;                                                                        \
    } while (0)

/* The flags at the start of a node's part, where ranks are numbered. */
enum {
    COLLECTED = 1,
    NUMBERED_KEYS = 2,
};

struct parser {
    const struct fence_visitor *visitor;
    void *context;
    int kind; /* what the first node said of the fence, or -1 */
    const char **keys;
    uint32_t key_count;
};

static pmix_status_t unless_ended(pmix_status_t status)
{
    return status == ENDED ? PMIX_SUCCESS : status;
}

/* The ninth byte of a number has no flag, and carries eight bits. */
DS_INLINE pmix_status_t take_number(struct wire *wire, uint64_t most, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; wire->next < wire->end; shift += 7) {
        uint8_t byte = *wire->next++;
        *number |= (uint64_t)(shift < 56 ? byte & 0x7f : byte) << shift;
        if (byte < 0x80 || shift == 56)
            return *number <= most ? PMIX_SUCCESS : PMIX_ERR_UNPACK_FAILURE;
    }
    return ENDED;
}

/* A signed number has its sign in the lowest bit. */
DS_INLINE pmix_status_t take_length(struct wire *wire, uint64_t *length)
{
    TRY(take_number(wire, UINT32_MAX, length));
    bool negative = *length & 1;
    *length >>= 1;
    return negative ? PMIX_ERR_UNPACK_FAILURE : PMIX_SUCCESS;
}

/* Each call of libpmix's packer starts with the count of its items. */
DS_INLINE pmix_status_t take_count(struct wire *wire, uint64_t expected)
{
    uint64_t count;
    TRY(take_length(wire, &count));
    return count == expected  ? PMIX_SUCCESS
           : count > expected ? PMIX_ERR_UNPACK_INADEQUATE_SPACE
                              : PMIX_ERR_UNPACK_FAILURE;
}

DS_INLINE pmix_status_t take_bytes(struct wire *wire, uint64_t size, struct wire *bytes)
{
    if (size > (uint64_t)(wire->end - wire->next))
        return ENDED;
    *bytes = (struct wire){wire->next, wire->next + size};
    wire->next += size;
    return PMIX_SUCCESS;
}

DS_INLINE pmix_status_t take_byte_object(struct wire *wire, struct wire *bytes)
{
    uint64_t size;
    TRY(take_number(wire, UINT64_MAX, &size));
    return take_bytes(wire, size, bytes);
}

DS_INLINE pmix_status_t take_string(struct wire *wire, const char **text)
{
    uint64_t size;
    struct wire bytes;
    TRY(take_length(wire, &size));
    TRY(take_bytes(wire, size, &bytes));
    *text = size != 0 ? (const char *)bytes.next : NULL;
    return size == 0 || bytes.end[-1] == '\0' ? PMIX_SUCCESS : PMIX_ERR_UNPACK_FAILURE;
}

static pmix_status_t take_part(struct wire *wire, struct wire *part)
{
    TRY(take_count(wire, 1));
    return take_byte_object(wire, part);
}

static pmix_status_t take_flags(struct wire *wire, uint8_t *flags)
{
    struct wire byte;
    TRY(take_count(wire, 1));
    TRY(take_bytes(wire, 1, &byte));
    *flags = *byte.next;
    return PMIX_SUCCESS;
}

static pmix_status_t parse_pair(const struct parser *parser, struct wire *wire)
{
    struct wire start = *wire, bytes;
    const char *key, *text;
    uint64_t number, type;
    TRY(take_count(wire, 1));
    if (parser->keys != NULL) {
        TRY(take_number(wire, UINT32_MAX, &number));
        key = number < parser->key_count ? parser->keys[number] : NULL;
        start = *wire;
        TRY(take_count(wire, 1));
    } else {
        TRY(take_string(wire, &key));
    }
    if (key == NULL)
        return PMIX_ERR_BAD_PARAM;

    TRY(take_number(wire, UINT16_MAX, &type));
    if (type == PMIX_STRING) {
        TRY(take_string(wire, &text));
        return parser->visitor->value(
            key, (struct ds_bytes){text, text != NULL ? strlen(text) + 1 : 0, type},
            parser->context);
    }
    if (type == PMIX_BYTE_OBJECT) {
        TRY(take_byte_object(wire, &bytes));
        if (bytes.end - bytes.next <= UINT32_MAX)
            return parser->visitor->value(
                key, (struct ds_bytes){bytes.next, bytes.end - bytes.next, type}, parser->context);
    }
    *wire = start;
    return parser->visitor->packed_value(parser->keys != NULL ? key : NULL, wire, parser->context);
}

static pmix_status_t parse_rank(const struct parser *parser, struct wire wire)
{
    const char *nspace = NULL;
    uint64_t rank;
    TRY(take_count(&wire, 1));
    if (parser->visitor->framing == FRAMING_NAMED_RANKS) {
        TRY(take_string(&wire, &nspace));
        if (nspace == NULL)
            return PMIX_ERROR;
    }
    TRY(take_number(&wire, UINT32_MAX, &rank));
    TRY(parser->visitor->rank(nspace, rank, parser->context));
    while (wire.next < wire.end)
        TRY(parse_pair(parser, &wire));
    return PMIX_SUCCESS;
}

static pmix_status_t parse_ranks(const struct parser *parser, struct wire wire)
{
    for (struct wire rank; wire.next < wire.end;) {
        TRY(take_part(&wire, &rank));
        TRY(unless_ended(parse_rank(parser, rank)));
    }
    return PMIX_SUCCESS;
}

static pmix_status_t take_keys(struct parser *parser, struct wire *wire)
{
    uint64_t count;
    TRY(take_count(wire, 1));
    TRY(take_number(wire, UINT32_MAX, &count));
    TRY(take_count(wire, count));
    if (count > (uint64_t)(wire->end - wire->next))
        return PMIX_ERR_UNPACK_FAILURE;
    parser->keys = calloc(count + 1, sizeof(*parser->keys));
    if (parser->keys == NULL)
        return PMIX_ERR_NOMEM;
    for (parser->key_count = 0; parser->key_count < count; parser->key_count++)
        TRY(take_string(wire, &parser->keys[parser->key_count]));
    return PMIX_SUCCESS;
}

static pmix_status_t parse_numbered_node(struct parser *parser, struct wire wire)
{
    uint8_t flags;
    TRY(take_flags(&wire, &flags));
    if ((bool)(flags & COLLECTED) != parser->visitor->collects)
        return PMIX_ERR_TAKE_NEXT_OPTION;
    pmix_status_t status = flags & NUMBERED_KEYS ? take_keys(parser, &wire) : PMIX_SUCCESS;
    if (status == PMIX_SUCCESS)
        status = parse_ranks(parser, wire);
    free(parser->keys);
    parser->keys = NULL;
    return status;
}

static pmix_status_t parse_named_ranks(struct parser *parser, struct wire wire)
{
    uint8_t kind;
    TRY(take_flags(&wire, &kind));
    if (parser->kind >= 0 && parser->kind != kind)
        return PMIX_ERR_TAKE_NEXT_OPTION;
    parser->kind = kind;
    return parse_ranks(parser, wire);
}

static pmix_status_t parse_named_node(struct parser *parser, struct wire wire)
{
    uint8_t compressed;
    struct wire content;
    TRY(take_flags(&wire, &compressed));
    TRY(take_part(&wire, &content));
    if (!compressed)
        return parse_named_ranks(parser, content);
    size_t size;
    uint8_t *inflated = parser->visitor->inflate(content, &size);
    if (inflated == NULL)
        return PMIX_ERR_UNPACK_FAILURE;
    pmix_status_t status = parse_named_ranks(parser, (struct wire){inflated, inflated + size});
    free(inflated);
    return status;
}

pmix_status_t parse_fence(struct wire data, const struct fence_visitor *visitor, void *context)
{
    struct parser parser = {visitor, context, .kind = -1};
    struct wire node;
    pmix_status_t status = take_part(&data, &node);
    if (status == ENDED)
        return PMIX_ERR_TAKE_NEXT_OPTION;
    bool past_empty_part = false;
    while (status == PMIX_SUCCESS) {
        past_empty_part |= node.next == node.end;
        status = unless_ended(visitor->framing == FRAMING_NAMED_RANKS
                                  ? parse_named_node(&parser, node)
                                  : parse_numbered_node(&parser, node));
        if (status == PMIX_SUCCESS)
            status = take_part(&data, &node);
    }
    /* libpmix never looks beyond an empty part, so nothing there may fail a fence that it passes.
     */
    return past_empty_part && status != PMIX_ERR_NOMEM ? PMIX_SUCCESS : unless_ended(status);
}

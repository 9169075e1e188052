#include "adapter/fence_parser.h"

#include <stdlib.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (DS_UNLIKELY(!(call)))                                                                  \
            return false;                                                                          \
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
    size_t ranks; /* in this node's part */
};

/* The ninth byte of a number has no flag, and carries eight bits. */
DS_INLINE bool take_number(struct wire *wire, uint64_t most, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; wire->next < wire->end; shift += 7) {
        uint8_t byte = *wire->next;
        wire->next++;
        *number |= (uint64_t)(shift < 56 ? byte & 0x7f : byte) << shift;
        if (byte < 0x80 || shift == 56)
            return *number <= most;
    }
    return false;
}

/* A signed number has its sign in the lowest bit. */
DS_INLINE bool take_length(struct wire *wire, uint64_t *length)
{
    TRY(take_number(wire, UINT32_MAX, length));
    bool negative = *length & 1;
    *length >>= 1;
    return !negative;
}

/* Each call of libpmix's packer starts with the count of its items. */
DS_INLINE bool take_count(struct wire *wire, uint64_t expected)
{
    uint64_t count;
    TRY(take_length(wire, &count));
    return count == expected;
}

DS_INLINE bool take_bytes(struct wire *wire, uint64_t size, struct wire *bytes)
{
    if (size > (uint64_t)(wire->end - wire->next))
        return false;
    *bytes = (struct wire){wire->next, wire->next + size};
    wire->next += size;
    return true;
}

DS_INLINE bool take_byte_object(struct wire *wire, struct wire *bytes)
{
    uint64_t size;
    TRY(take_number(wire, UINT64_MAX, &size));
    return take_bytes(wire, size, bytes);
}

DS_INLINE bool take_string(struct wire *wire, const char **text)
{
    uint64_t size;
    struct wire bytes;
    TRY(take_length(wire, &size));
    TRY(take_bytes(wire, size, &bytes));
    *text = size != 0 ? (const char *)bytes.next : NULL;
    return size == 0 || bytes.end[-1] == '\0';
}

static bool take_part(struct wire *wire, struct wire *part)
{
    TRY(take_count(wire, 1));
    return take_byte_object(wire, part);
}

/* Takes a byte that must be less than `limit`. */
static bool take_flags(struct wire *wire, unsigned limit, uint8_t *flags)
{
    struct wire byte;
    TRY(take_count(wire, 1));
    TRY(take_bytes(wire, 1, &byte));
    *flags = *byte.next;
    return *flags < limit;
}

static bool parse_pair(const struct parser *parser, struct wire *wire)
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
        return false;

    TRY(take_number(wire, UINT16_MAX, &type));
    if (type == PMIX_STRING) {
        TRY(take_string(wire, &text));
        parser->visitor->value(key,
                               (struct ds_bytes){text, text != NULL ? strlen(text) + 1 : 0, type},
                               parser->context);
        return true;
    }
    if (type == PMIX_BYTE_OBJECT) {
        TRY(take_byte_object(wire, &bytes));
        if (bytes.end - bytes.next <= UINT32_MAX) {
            parser->visitor->value(key, (struct ds_bytes){bytes.next, bytes.end - bytes.next, type},
                                   parser->context);
            return true;
        }
    }
    *wire = start;
    return parser->visitor->packed_value(parser->keys != NULL ? key : NULL, wire, parser->context);
}

static bool parse_rank(const struct parser *parser, struct wire wire)
{
    const char *nspace = NULL;
    uint64_t rank;
    TRY(take_count(&wire, 1));
    if (parser->visitor->framing == FRAMING_NAMED_RANKS) {
        TRY(take_string(&wire, &nspace));
        if (nspace == NULL)
            return false;
    }
    TRY(take_number(&wire, UINT32_MAX, &rank));
    TRY(parser->visitor->rank(nspace, rank, parser->context));
    while (wire.next < wire.end)
        TRY(parse_pair(parser, &wire));
    return true;
}

static bool parse_ranks(struct parser *parser, struct wire wire)
{
    for (struct wire rank; wire.next < wire.end; parser->ranks++) {
        TRY(take_part(&wire, &rank));
        TRY(parse_rank(parser, rank));
    }
    return true;
}

static bool take_keys(struct parser *parser, struct wire *wire)
{
    uint64_t count;
    TRY(take_count(wire, 1));
    TRY(take_number(wire, UINT32_MAX, &count));
    TRY(take_count(wire, count));
    if (count > (uint64_t)(wire->end - wire->next))
        return false;
    parser->keys = calloc(count + 1, sizeof(*parser->keys));
    if (parser->keys == NULL)
        return false;
    for (parser->key_count = 0; parser->key_count < count; parser->key_count++)
        TRY(take_string(wire, &parser->keys[parser->key_count]));
    return true;
}

static bool parse_numbered_ranks(struct parser *parser, struct wire wire)
{
    uint8_t flags;
    TRY(take_flags(&wire, (COLLECTED | NUMBERED_KEYS) + 1, &flags));
    if ((bool)(flags & COLLECTED) != parser->visitor->collects)
        return false;
    if (flags & NUMBERED_KEYS)
        TRY(take_keys(parser, &wire));
    return parse_ranks(parser, wire);
}

static bool parse_numbered_node(struct parser *parser, struct wire wire)
{
    bool whole = parse_numbered_ranks(parser, wire);
    free(parser->keys);
    parser->keys = NULL;
    return whole;
}

static bool parse_named_ranks(struct parser *parser, struct wire wire)
{
    uint8_t kind;
    TRY(take_flags(&wire, parser->visitor->kinds, &kind));
    if (parser->kind >= 0 && parser->kind != kind)
        return false;
    parser->kind = kind;
    return parse_ranks(parser, wire);
}

static bool parse_named_node(struct parser *parser, struct wire wire)
{
    uint8_t compressed;
    struct wire content;
    TRY(take_flags(&wire, 2, &compressed));
    TRY(take_part(&wire, &content));
    if (wire.next != wire.end)
        return false;
    if (!compressed)
        return parse_named_ranks(parser, content);
    size_t size;
    uint8_t *inflated = parser->visitor->inflate(content, &size);
    if (inflated == NULL)
        return false;
    bool whole = parse_named_ranks(parser, (struct wire){inflated, inflated + size});
    free(inflated);
    return whole;
}

static bool parse_node(struct parser *parser, struct wire wire)
{
    parser->ranks = 0;
    if (parser->visitor->framing == FRAMING_NAMED_RANKS)
        return parse_named_node(parser, wire);
    return parse_numbered_node(parser, wire);
}

/* Returns false if it cannot get to the end of the data. */
static bool parse_nodes(struct parser *parser, struct wire data, struct fence_summary *summary)
{
    bool past_empty_part = false;
    do {
        struct wire node;
        TRY(take_part(&data, &node));
        if (node.next == node.end) {
            past_empty_part = true;
            continue;
        }
        summary->outruns_libpmix = past_empty_part;
        if (parse_node(parser, node))
            summary->ranks += parser->ranks;
        else if (past_empty_part)
            summary->damaged = true;
        else
            return false;
    } while (data.next < data.end);
    return true;
}

struct fence_summary parse_fence(struct wire data, const struct fence_visitor *visitor,
                                 void *context)
{
    struct parser parser = {visitor, context, .kind = -1};
    struct fence_summary summary = {0};
    if (!parse_nodes(&parser, data, &summary))
        summary.damaged = true;
    return summary;
}

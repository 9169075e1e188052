#include "adapter/qualified.h"

#include <inttypes.h>

#include "adapter/codec.h"
#include "adapter/kval.h"

static struct qualified_key key_of_digest(char separator, XXH128_hash_t digest)
{
    struct qualified_key key;
    snprintf(key.text, sizeof(key.text), PMIX_QUALIFIED_VALUE "%c%016" PRIx64 "%016" PRIx64,
             separator, digest.high64, digest.low64);
    return key;
}

struct qualified_key qualified_slot(uint32_t number)
{
    struct qualified_key key;
    snprintf(key.text, sizeof(key.text), PMIX_QUALIFIED_VALUE ".%u", number);
    return key;
}

static bool comes_twice(const pmix_info_t infos[], size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(infos[i].key, infos[index].key) == 0)
            return true;
    return false;
}

/* The qualifiers' digests are added up, because their order does not matter. */
static struct qualified_id identify(const char *key, const pmix_info_t infos[], size_t count,
                                    bool flagged_only)
{
    XXH128_hash_t digest = XXH3_128bits(key, strlen(key));
    struct qualified_id id = {.of_key = key_of_digest('#', digest), .names = MIXED_NAMES};
    uint64_t names = 0;
    for (size_t i = 0; i < count; i++) {
        struct encoded value;
        if (flagged_only && !is_qualifier(&infos[i]))
            continue;
        if (comes_twice(infos, i) || encode_value(&infos[i].value, &value) != PMIX_SUCCESS)
            return id;
        release_encoded(&value);
        if (value.bytes.tag & TAG_PACKED) /* equal values need not be packed alike */
            return id;
        uint64_t name = XXH3_64bits(infos[i].key, strlen(infos[i].key));
        XXH128_hash_t pair =
            XXH3_128bits_withSeed(value.bytes.data, value.bytes.size, name + value.bytes.tag);
        names += name;
        digest.high64 += pair.high64;
        digest.low64 += pair.low64;
    }
    id.of_value = key_of_digest('=', digest);
    id.names = names;
    return id;
}

struct qualified_id qualified_id_of_request(const char *key, const pmix_info_t infos[],
                                            size_t count)
{
    return identify(key, infos, count, true);
}

struct qualified_id qualified_id_of_array(const pmix_info_t array[], size_t count)
{
    return identify(array->key, array + 1, count - 1, false);
}

uint32_t qualified_revision(struct ds_segment segment, enum table table, uint32_t rank)
{
    uint32_t revision;
    return find_number(segment, table, rank, QUALIFIED_REVISION, &revision) ? revision : 0;
}

enum qualified_match find_qualified_number(struct ds_segment segment, enum table table,
                                           uint32_t rank, const struct qualified_id *id,
                                           uint32_t *number)
{
    struct ds_bytes names;
    if (ds_lookup(segment, table, rank, id->of_key.text, &names) != DS_FOUND)
        return QUALIFIED_ABSENT;
    if (id->names == MIXED_NAMES || names.size != sizeof(id->names) ||
        memcmp(names.data, &id->names, names.size) != 0)
        return QUALIFIED_ASK_HASH;
    return find_number(segment, table, rank, id->of_value.text, number) ? QUALIFIED_FOUND
                                                                        : QUALIFIED_ABSENT;
}

enum qualified_match find_qualified(struct ds_segment segment, uint32_t rank,
                                    const struct qualified_id *id, struct ds_bytes *array)
{
    for (enum table table = TABLE_REMOTE; table <= TABLE_LOCAL; table++) {
        uint32_t number, revision = qualified_revision(segment, table, rank);
        enum qualified_match match = find_qualified_number(segment, table, rank, id, &number);
        /* While the values are being renumbered, the slot may hold another one. */
        if (match == QUALIFIED_FOUND &&
            (ds_lookup(segment, table, rank, qualified_slot(number).text, array) != DS_FOUND ||
             revision % 2 != 0 || revision != qualified_revision(segment, table, rank)))
            return QUALIFIED_ASK_HASH;
        if (match != QUALIFIED_ABSENT)
            return match;
    }
    return QUALIFIED_ABSENT;
}

pmix_status_t decode_qualified(struct ds_bytes array, pmix_value_t *value)
{
    pmix_value_t whole;
    pmix_status_t status = decode_any_value(array, &whole);
    if (status != PMIX_SUCCESS)
        return status;
    size_t count;
    pmix_info_t *first = (pmix_info_t *)infos_in(&whole, &count);
    if (first != NULL) {
        *value = first->value;
        first->value.type = PMIX_UNDEF;
    }
    destruct_value(&whole);
    return first != NULL ? PMIX_SUCCESS : PMIX_ERR_UNPACK_FAILURE;
}

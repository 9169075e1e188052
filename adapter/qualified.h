/* Values that were put with qualifiers. Of a rank's values for a key, hash gives the first that has
 * all the qualifiers asked for. If all of those values have qualifiers of the same names, that is
 * the one whose qualifiers equal those asked for, and one lookup finds it. Otherwise hash decides.
 *
 * A rank's row has these entries, whose keys all start with PMIX_QUALIFIED_VALUE:
 *   that key alone               how many qualified values the rank has
 *   qualified_slot(n)            the nth of them, in libpmix's array with its qualifiers
 *   qualified_id.of_value        n, for a key and its qualifiers
 *   qualified_id.of_key          the digest of the qualifiers' names for that key, or MIXED_NAMES
 *   QUALIFIED_REVISION           counts up before and after the values get other numbers
 */
#ifndef ADAPTER_QUALIFIED_H
#define ADAPTER_QUALIFIED_H

#include "adapter/schema.h"

#define MIXED_NAMES 0
#define QUALIFIED_REVISION PMIX_QUALIFIED_VALUE ".revision"

struct qualified_key {
    char text[sizeof(PMIX_QUALIFIED_VALUE) + 1 + 2 * sizeof(XXH128_hash_t)];
};

struct qualified_id {
    struct qualified_key of_key, of_value;
    uint64_t names; /* MIXED_NAMES if only hash can compare these qualifiers */
};

/* For a request, among whose `infos` only those that are flagged as qualifiers count. */
struct qualified_id qualified_id_of_request(const char *key, const pmix_info_t infos[],
                                            size_t count);

/* For libpmix's array, which has the value and at least one qualifier. */
struct qualified_id qualified_id_of_array(const pmix_info_t array[], size_t count);

struct qualified_key qualified_slot(uint32_t number);

static inline bool key_is_qualified_entry(const char *key)
{
    return strncmp(key, PMIX_QUALIFIED_VALUE, strlen(PMIX_QUALIFIED_VALUE)) == 0;
}

uint32_t qualified_revision(struct ds_segment segment, enum table table, uint32_t rank);

enum qualified_match {
    QUALIFIED_FOUND,
    QUALIFIED_ABSENT,
    QUALIFIED_ASK_HASH,
};

enum qualified_match find_qualified_number(struct ds_segment segment, enum table table,
                                           uint32_t rank, const struct qualified_id *id,
                                           uint32_t *number);

/* Looks among all that the rank has put, and gives the encoded array. */
enum qualified_match find_qualified(struct ds_segment segment, uint32_t rank,
                                    const struct qualified_id *id, struct ds_bytes *array);

/* Decodes the value out of such an array. On failure the value needs no release. */
pmix_status_t decode_qualified(struct ds_bytes array, pmix_value_t *value);

#endif

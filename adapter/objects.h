/* libpmix's private objects, for code that must not know their layout. A server's build does this
 * by libpmix's headers (objects.c), and a rank by the numbers in release.h (rank/objects.c). */
#ifndef ADAPTER_OBJECTS_H
#define ADAPTER_OBJECTS_H

#include "adapter/standard.h"

enum {
    OBJECT_ROOM = 512, /* for a list or a buffer of any release */
    BUFFER_WITHOUT_TYPES = 1,
};

#ifndef ADAPTER_LIBPMIX_H
typedef struct pmix_list_t {
    void *room[OBJECT_ROOM / sizeof(void *)];
} pmix_list_t;
typedef struct {
    void *room[OBJECT_ROOM / sizeof(void *)];
} pmix_buffer_t;
typedef struct pmix_kval pmix_kval_t;
typedef struct pmix_peer_t pmix_peer_t;
#endif

/* What a pmix_kval_t has after its header. It owns both. */
struct pair {
    char *key;
    pmix_value_t *value;
};

/* For lending libpmix a key and a value, where it only reads the pair. */
struct borrowed_pair {
    void *header[OBJECT_ROOM / 2 / sizeof(void *)];
    struct pair pair;
};

struct pair *new_pair(void); /* NULL for lack of memory */
void release_pair(struct pair *pair);
pmix_kval_t *kval_of(const struct pair *pair);

void construct_list(pmix_list_t *list);
void append_pair(pmix_list_t *list, struct pair *pair);
void remove_pair(pmix_list_t *list, struct pair *pair); /* which is then the caller's */

/* These give NULL at the end. The first pair comes after NULL. */
struct pair *next_pair(pmix_list_t *list, const struct pair *pair);
struct pair *last_pair(pmix_list_t *list);

/* What a pmix_buffer_t has after its header. */
struct contents {
    uint8_t type;
    char *base_ptr, *pack_ptr, *unpack_ptr;
    size_t bytes_allocated, bytes_used;
};

struct contents *contents_of(const pmix_buffer_t *buffer);

pmix_peer_t *own_peer(void);
pmix_peer_t *server_peer(void);
const char *own_hostname(void);

/* One item, in the wire format agreed with `peer`. */
pmix_status_t pack_for(pmix_peer_t *peer, pmix_buffer_t *buffer, const void *item,
                       pmix_data_type_t type);
pmix_status_t unpack_from(pmix_peer_t *peer, pmix_buffer_t *buffer, void *item,
                          pmix_data_type_t type);

/* One of libpmix's wire formats. That of PMIx 4.1 is named "v41", and has the number 41. */
struct packer {
    uint32_t number;
    pmix_status_t (*pack)(pmix_buffer_t *, const void *, int32_t count, pmix_data_type_t);
    pmix_status_t (*unpack)(pmix_buffer_t *, void *, int32_t *count, pmix_data_type_t);
    const char *(*type_name)(pmix_data_type_t);
};

enum {
    NEWEST_PACKER = 0
};

bool find_packer(uint32_t number, struct packer *packer);

static inline uint32_t packer_number(const char *name)
{
    uint32_t number = 0;
    while (*++name != '\0')
        number = 10 * number + (uint32_t)(*name - '0');
    return number;
}

pmix_status_t copy_value(pmix_value_t *copy, const pmix_value_t *value);
void destruct_value(pmix_value_t *value);

/* For a PMIX_COMPRESSED_STRING. Returns the text for free(), or NULL. */
char *decompress_string(pmix_byte_object_t bytes);

/* Where libpmix looks for a key unless it is told otherwise. */
enum realm {
    REALM_JOB, /* or a rank's own data */
    REALM_SESSION,
    REALM_APP,
    REALM_NODE,
};

enum realm realm_of_key(const char *key);

#endif

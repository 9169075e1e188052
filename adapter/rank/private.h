/* libpmix's private variables and objects, as a rank reaches them without libpmix's headers.
 * Nothing here may be used before fit_libpmix has succeeded. */
#ifndef ADAPTER_RANK_PRIVATE_H
#define ADAPTER_RANK_PRIVATE_H

#include "adapter/objects.h"

#define HIDDEN __attribute__((visibility("hidden")))

/* The field of that type which lies so many bytes into a struct. */
#define FIELD(type, start, offset) (*(__typeof__(type) *)((char *)(start) + (offset)))

struct object_class {
    const char *name;
    const struct object_class *parent;
    void (*construct)(void *), (*destruct)(void *);
    int epoch, depth;
    void (**constructors)(void *), (**destructors)(void *); /* each ends with NULL */
    size_t size;
};

extern char pmix_globals[], pmix_client_globals[], pmix_bfrops_globals[], pmix_compress[],
    pmix_gds_base_framework[];
extern struct object_class pmix_object_t_class, pmix_list_item_t_class, pmix_list_t_class,
    pmix_kval_t_class, pmix_buffer_t_class, pmix_peer_t_class, pmix_namespace_t_class,
    pmix_cb_t_class;

extern const struct release_layout *layout HIDDEN;

/* Where these lie in pmix_globals, for the direct get. */
extern struct globals {
    const char *const *hostname;
    const uint32_t *appnum, *nodeid, *sessionid;
} globals HIDDEN;

static inline size_t item_size(void)
{
    return layout->object + LIST_ITEM_AFTER_OBJECT;
}

static inline void *nspace_of_peer(const pmix_peer_t *peer)
{
    return FIELD(void *, peer, layout->object);
}

/* What has been agreed with the peer. */
static inline void *compat_of(const pmix_peer_t *peer)
{
    return (char *)nspace_of_peer(peer) + layout->compat;
}

static inline uint8_t *buffer_type_of(const pmix_peer_t *peer)
{
    return compat_of(peer);
}

static inline pmix_list_t *pending_requests(void)
{
    return (pmix_list_t *)(pmix_client_globals + CLIENT_PENDING_REQUESTS);
}

static inline pmix_list_t *gds_components(void)
{
    return (pmix_list_t *)(pmix_gds_base_framework + FRAMEWORK_COMPONENTS);
}

const struct object_class *class_of(const void *object);
void retain_object(void *object);
void release_object(void *object);

/* These give NULL at the end. The first item comes after NULL. */
void *next_item(pmix_list_t *list, const void *item);
void *last_item(pmix_list_t *list);
size_t list_length(pmix_list_t *list);

struct pair *pair_in(const pmix_kval_t *kval);

/* The module of find_packer's packer, or NULL. */
void *packer_module(uint32_t number, uint32_t *found_number);

#endif

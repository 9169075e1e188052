#include <pthread.h>
#include <stdatomic.h>

#include "adapter/rank/private.h"
#include "loader/component.h"

extern int pmix_class_init_epoch;
void pmix_class_initialize(struct object_class *class);

/* The public functions came with 4.1.3. */
pmix_status_t pmix_value_xfer(pmix_value_t *copy, const pmix_value_t *value);
#pragma weak pmix_value_xfer
#pragma weak PMIx_Value_xfer
#pragma weak PMIx_Value_destruct

int libpmix_release;
const struct release_layout *layout;
struct globals globals;

struct header {
    struct object_class *class;
    _Atomic int32_t references;
};

struct links {
    void *next, *previous;
};

static struct header *header_of(const void *object)
{
    return &FIELD(struct header, object, OBJECT_STARTS_WITH_LOCK ? sizeof(pthread_mutex_t) : 0);
}

const struct object_class *class_of(const void *object)
{
    return header_of(object)->class;
}

/* The memory is zeroed, which makes the lock a free one and leaves the object to malloc. */
static void construct(void *object, struct object_class *class)
{
    if (class->epoch != pmix_class_init_epoch)
        pmix_class_initialize(class);
    header_of(object)->class = class;
    header_of(object)->references = 1;
    for (void (**constructor)(void *) = class->constructors; *constructor != NULL; constructor++)
        (*constructor)(object);
}

static int32_t add_references(void *object, int32_t count)
{
    if (OBJECT_STARTS_WITH_LOCK)
        pthread_mutex_lock(object);
    int32_t sum = atomic_fetch_add(&header_of(object)->references, count) + count;
    if (OBJECT_STARTS_WITH_LOCK)
        pthread_mutex_unlock(object);
    return sum;
}

void retain_object(void *object)
{
    add_references(object, 1);
}

void release_object(void *object)
{
    if (add_references(object, -1) != 0)
        return;
    for (void (**destructor)(void *) = class_of(object)->destructors; *destructor != NULL;
         destructor++)
        (*destructor)(object);
    free(object);
}

/* A list is a ring, which is closed by an item that lies in the list itself. */
static void *sentinel_of(pmix_list_t *list)
{
    return (char *)list + layout->object;
}

static struct links *links_of(const void *item)
{
    return &FIELD(struct links, item, layout->object);
}

static size_t *length_of(pmix_list_t *list)
{
    return &FIELD(size_t, sentinel_of(list), item_size());
}

void *next_item(pmix_list_t *list, const void *item)
{
    void *next = links_of(item ?: sentinel_of(list))->next;
    return next != sentinel_of(list) ? next : NULL;
}

void *last_item(pmix_list_t *list)
{
    void *last = links_of(sentinel_of(list))->previous;
    return last != sentinel_of(list) ? last : NULL;
}

size_t list_length(pmix_list_t *list)
{
    return *length_of(list);
}

void construct_list(pmix_list_t *list)
{
    memset(list, 0, pmix_list_t_class.size);
    construct(list, &pmix_list_t_class);
}

struct pair *pair_in(const pmix_kval_t *kval)
{
    return kval != NULL ? &FIELD(struct pair, kval, item_size()) : NULL;
}

pmix_kval_t *kval_of(const struct pair *pair)
{
    return (pmix_kval_t *)((char *)pair - item_size());
}

struct pair *new_pair(void)
{
    pmix_kval_t *kval = calloc(1, pmix_kval_t_class.size);
    if (kval != NULL)
        construct(kval, &pmix_kval_t_class);
    return pair_in(kval);
}

void release_pair(struct pair *pair)
{
    release_object(kval_of(pair));
}

void append_pair(pmix_list_t *list, struct pair *pair)
{
    void *item = kval_of(pair), *end = sentinel_of(list), *last = links_of(end)->previous;
    *links_of(item) = (struct links){end, last};
    links_of(last)->next = links_of(end)->previous = item;
    ++*length_of(list);
}

void remove_pair(pmix_list_t *list, struct pair *pair)
{
    struct links links = *links_of(kval_of(pair));
    links_of(links.previous)->next = links.next;
    links_of(links.next)->previous = links.previous;
    --*length_of(list);
}

struct pair *next_pair(pmix_list_t *list, const struct pair *pair)
{
    return pair_in(next_item(list, pair != NULL ? kval_of(pair) : NULL));
}

struct pair *last_pair(pmix_list_t *list)
{
    return pair_in(last_item(list));
}

struct contents *contents_of(const pmix_buffer_t *buffer)
{
    return &FIELD(struct contents, buffer, layout->object);
}

pmix_peer_t *own_peer(void)
{
    return FIELD(pmix_peer_t *, pmix_globals, layout->mypeer);
}

pmix_peer_t *server_peer(void)
{
    return FIELD(pmix_peer_t *, pmix_client_globals, 0);
}

const char *own_hostname(void)
{
    return *globals.hostname;
}

static struct packer packer_in(const void *module, uint32_t number)
{
    struct packer packer = {.number = number};
    packer.pack = FIELD(packer.pack, module, BFROPS_PACK);
    packer.unpack = FIELD(packer.unpack, module, BFROPS_UNPACK);
    packer.type_name = FIELD(packer.type_name, module, BFROPS_TYPE_NAME);
    return packer;
}

/* libpmix lists its newest packer first. */
void *packer_module(uint32_t number, uint32_t *found_number)
{
    pmix_list_t *actives = (pmix_list_t *)pmix_bfrops_globals;
    for (void *active = NULL; (active = next_item(actives, active)) != NULL;) {
        *found_number = packer_number(
            FIELD(struct mca_component *, active, item_size() + ACTIVE_COMPONENT_AFTER_ITEM)->name);
        if (number == NEWEST_PACKER || *found_number == number)
            return FIELD(void *, active, item_size() + ACTIVE_MODULE_AFTER_ITEM);
    }
    return NULL;
}

bool find_packer(uint32_t number, struct packer *packer)
{
    const void *module = packer_module(number, &number);
    if (module != NULL)
        *packer = packer_in(module, number);
    return module != NULL;
}

static struct packer packer_of(const pmix_peer_t *peer)
{
    return packer_in(FIELD(void *, compat_of(peer), COMPAT_BFROPS), 0);
}

pmix_status_t pack_for(pmix_peer_t *peer, pmix_buffer_t *buffer, const void *item,
                       pmix_data_type_t type)
{
    contents_of(buffer)->type = *buffer_type_of(peer);
    return packer_of(peer).pack(buffer, item, 1, type);
}

pmix_status_t unpack_from(pmix_peer_t *peer, pmix_buffer_t *buffer, void *item,
                          pmix_data_type_t type)
{
    if (contents_of(buffer)->type != *buffer_type_of(peer))
        return PMIX_ERR_UNPACK_FAILURE;
    return packer_of(peer).unpack(buffer, item, &(int32_t){1}, type);
}

pmix_status_t copy_value(pmix_value_t *copy, const pmix_value_t *value)
{
    return PMIx_Value_xfer != NULL ? PMIx_Value_xfer(copy, value) : pmix_value_xfer(copy, value);
}

void destruct_value(pmix_value_t *value)
{
    if (PMIx_Value_destruct != NULL) {
        PMIx_Value_destruct(value);
        return;
    }
    /* Such a release has the code only in a pair's destructor, which frees the value itself too. */
    struct borrowed_pair holder = {.pair.value = malloc(sizeof(*value))};
    if (holder.pair.value != NULL) {
        *holder.pair.value = *value;
        pmix_kval_t_class.destruct(kval_of(&holder.pair));
    }
}

char *decompress_string(pmix_byte_object_t bytes)
{
    char *text = NULL;
    bool (*decompress)(char **, uint8_t *, size_t) =
        FIELD(decompress, pmix_compress, DECOMPRESS_STRING);
    decompress(&text, (uint8_t *)bytes.bytes, bytes.size);
    return text;
}

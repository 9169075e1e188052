#include "adapter/hash.h"

#include <pthread.h>

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/selection.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int hash_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void hash_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

bool asks_for_shmstore(const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (HAS_KEY(&info[i], PMIX_GDS_MODULE))
            return names_shmstore(info[i].value.data.string) ||
                   is_offer_of_shmstore(info[i].value.data.string);
    return false;
}

pmix_status_t hash_fetch_key(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                             const char *key, pmix_list_t *found)
{
    pmix_proc_t proc;
    load_proc(&proc, nspace, rank);
    return hash_fetch(&(struct fetch){.peer = own_peer(),
                                      .proc = &proc,
                                      .key = key,
                                      .scope = scope,
                                      .realm = FETCH_REALM_JOB,
                                      .found = found});
}

uint32_t hash_job_size(const char *nspace)
{
    SCOPED_KVALS(found);
    hash_fetch_key(nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, PMIX_JOB_SIZE, &found);
    const pmix_value_t *size = last_value(&found);
    return size != NULL && size->type == PMIX_UINT32 ? size->data.uint32 : 0;
}

pmix_status_t hash_fetch_in_realm(const char *nspace, enum realm realm, const pmix_info_t *member,
                                  const char *key, pmix_list_t *found)
{
    static const struct {
        enum fetch_realm number;
        const char *directive;
    } realms[] = {
        [REALM_SESSION] = {FETCH_REALM_SESSION, PMIX_SESSION_INFO},
        [REALM_APP] = {FETCH_REALM_APP, PMIX_APP_INFO},
        [REALM_NODE] = {FETCH_REALM_NODE, PMIX_NODE_INFO},
    };
    pmix_proc_t proc;
    pmix_info_t directives[2] = {{.value = {PMIX_BOOL, .data.flag = true}}};
    load_proc(&proc, nspace, PMIX_RANK_UNDEF);
    load_key(directives, realms[realm].directive);
    if (member != NULL)
        directives[1] = *member;
    return hash_fetch(&(struct fetch){.peer = own_peer(),
                                      .proc = &proc,
                                      .key = key,
                                      .qualifiers = directives,
                                      .count = member != NULL ? 2 : 1,
                                      .realm = realms[realm].number,
                                      .found = found});
}

static pmix_status_t store_copy(const pmix_proc_t *proc, pmix_scope_t scope, const char *key,
                                const pmix_value_t *value)
{
    SCOPED_KVALS(pairs);
    pmix_value_t *copy = append_kval(&pairs, key);
    pmix_status_t status = copy != NULL ? copy_value(copy, value) : PMIX_ERR_NOMEM;
    if (status != PMIX_SUCCESS)
        return status;
    struct pair *pair = last_pair(&pairs);
    remove_pair(&pairs, pair); /* hash puts it into a list of its own */
    status = hash_store_kval(proc, scope, kval_of(pair));
    release_pair(pair);
    return status;
}

pmix_status_t hash_store(const char *nspace, pmix_rank_t rank, pmix_scope_t scope, const char *key,
                         pmix_value_t *value)
{
    pmix_proc_t proc;
    load_proc(&proc, nspace, rank);
    if (HASH_KEEPS_STORED_PAIR)
        return store_copy(&proc, scope, key, value);
    struct borrowed_pair borrowed = {.pair = {(char *)key, value}};
    return hash_store_kval(&proc, scope, kval_of(&borrowed.pair));
}

/* As if the server had sent the pair with the job's data. */
static pmix_status_t store_as_job_info(const char *nspace, const char *key,
                                       const pmix_value_t *value)
{
    pmix_buffer_t data;
    borrow_buffer(&data, 0, NULL, 0);
    pmix_status_t status = pack_pair(server_peer(), &data, key, value);
    if (status == PMIX_SUCCESS)
        status = hash_store_job_info(nspace, &data);
    free(contents_of(&data)->base_ptr);
    return status;
}

pmix_status_t hash_store_array(const char *nspace, const char *key, pmix_list_t *pairs)
{
    pmix_data_array_t array = {.type = PMIX_INFO};
    FOR_EACH_PAIR(pair, pairs)
        array.size++;
    pmix_info_t *info = array.array = array.size != 0 ? calloc(array.size, sizeof(*info)) : NULL;
    if (info == NULL)
        return PMIX_ERR_NOMEM;
    FOR_EACH_PAIR(pair, pairs) {
        load_key(info, pair->key);
        info++->value = *pair->value;
    }
    pmix_value_t value = {PMIX_DATA_ARRAY, .data.darray = &array};
    pmix_status_t status = HASH_STORES_ARRAYS
                               ? hash_store(nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, key, &value)
                               : store_as_job_info(nspace, key, &value);
    free(array.array);
    return status;
}

/* A session holds a key once for each array that has had it. */
static size_t count_in_session(const char *nspace, const char *key)
{
    SCOPED_KVALS(found);
    hash_fetch_in_realm(nspace, REALM_SESSION, NULL, NULL, &found);
    size_t count = 0;
    FOR_EACH_PAIR(pair, &found) {
        size_t size;
        const pmix_info_t *infos = infos_in(pair->value, &size);
        count += strcmp(pair->key, key) == 0; /* 4.2 may list them without an array */
        for (size_t i = 0; i < size; i++)
            count += strcmp(infos[i].key, key) == 0;
    }
    return count;
}

/* A lone key among a job's packed data takes the place of the first such value, at the end. */
pmix_status_t hash_replace_session_values(const char *nspace, pmix_list_t *pairs)
{
    pmix_status_t status = PMIX_SUCCESS;
    FOR_EACH_PAIR(pair, pairs)
        for (size_t left = count_in_session(nspace, pair->key) ?: 1;
             left > 0 && status == PMIX_SUCCESS; left--)
            status = store_as_job_info(nspace, pair->key, pair->value);
    return status;
}

pmix_status_t hash_store_encoded(const char *nspace, pmix_rank_t rank, pmix_scope_t scope,
                                 const char *key, struct ds_bytes bytes)
{
    pmix_value_t value;
    pmix_status_t status = decode_value(bytes, &value);
    if (status == PMIX_SUCCESS) {
        status = hash_store(nspace, rank, scope, key, &value);
        destruct_value(&value);
    }
    return status;
}

#include "client_glue/trace.h"

#include <inttypes.h>

#include "adapter/message.h"
#include "client_glue/request.h"

enum {
    MAX_LINES = 200 /* further keys share one line for each reason */
};

struct tally {
    pmix_key_t key;
    char reason[96];
    uint64_t gets, nanoseconds;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally *tallies;
static size_t tally_count;

static const char *unknown_directive(const pmix_info_t info[], size_t count)
{
    struct request request;
    for (size_t i = 0; info != NULL && i < count; i++)
        if (!read_directives(&request, &info[i], 1))
            return info[i].key;
    return NULL;
}

static const char *reason_for(const pmix_proc_t *proc, const char *key, pmix_status_t status)
{
    if (!own_attachment.direct)
        return "the rank does not read the segment";
    if (key == NULL)
        return "it asks for all keys";
    if (status != PMIX_SUCCESS)
        return "it failed, which only libpmix could tell";
    if (proc != NULL && *proc->nspace != '\0' &&
        strcmp(proc->nspace, own_attachment.self.nspace) != 0)
        return "it is about another job or a group, whose value this rank had no segment for";
    if (proc == NULL || !(rank_is_valid(proc->rank) || proc->rank == PMIX_RANK_WILDCARD))
        return "it names no rank";
    return "the segment did not have the value yet, or only hash has it";
}

/* Returns NULL for lack of memory. */
static struct tally *tally_like(const struct tally *wanted, bool may_add)
{
    for (size_t i = 0; i < tally_count; i++)
        if (strcmp(tallies[i].key, wanted->key) == 0 &&
            strcmp(tallies[i].reason, wanted->reason) == 0)
            return &tallies[i];
    struct tally *more = may_add ? reallocarray(tallies, tally_count + 1, sizeof(*more)) : NULL;
    if (more == NULL)
        return NULL;
    tallies = more;
    more[tally_count] = *wanted;
    return &more[tally_count++];
}

void trace_get(const pmix_proc_t *proc, const char *key, const pmix_info_t info[], size_t count,
               pmix_status_t status, uint64_t nanoseconds)
{
    struct tally wanted = {0};
    const char *directive = own_attachment.direct ? unknown_directive(info, count) : NULL;
    snprintf(wanted.key, sizeof(wanted.key), "%s", key ?: "(no key)");
    if (directive != NULL)
        snprintf(wanted.reason, sizeof(wanted.reason), "it has the directive %.64s", directive);
    else
        snprintf(wanted.reason, sizeof(wanted.reason), "%s", reason_for(proc, key, status));

    pthread_mutex_lock(&lock);
    struct tally *tally = tally_like(&wanted, tally_count < MAX_LINES);
    if (tally == NULL) {
        snprintf(wanted.key, sizeof(wanted.key), "(other keys)");
        tally = tally_like(&wanted, true);
    }
    if (tally != NULL) {
        tally->gets++;
        tally->nanoseconds += nanoseconds;
    }
    pthread_mutex_unlock(&lock);
}

static int dearest_first(const void *left, const void *right)
{
    uint64_t a = ((const struct tally *)left)->nanoseconds,
             b = ((const struct tally *)right)->nanoseconds;
    return (a < b) - (a > b);
}

void print_trace(void)
{
    pthread_mutex_lock(&lock);
    if (tally_count != 0)
        qsort(tallies, tally_count, sizeof(*tallies), dearest_first);
    for (const struct tally *tally = tallies; tally < tallies + tally_count; tally++)
        say("%s:%u: not direct: %" PRIu64 " of '%s' in %" PRIu64 " us, because %s",
            own_attachment.self.nspace, own_attachment.self.rank, tally->gets, tally->key,
            tally->nanoseconds / 1000, tally->reason);
    free(tallies);
    tallies = NULL;
    tally_count = 0;
    pthread_mutex_unlock(&lock);
}

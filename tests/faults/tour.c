/* A rank that makes the rarer calls, so that their failures can be swept too. It checks every
 * answer, and ends with a line like that of `rank`. */
#include <pmix_version.h>
#include <shmstore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/faults/exchange.h"
#include "tests/host/requests.h"

#define TEXT(key, text)                                                                            \
    {                                                                                              \
        key, .value = { PMIX_STRING, .data.string = (char *)(text) }                               \
    }
#define NUMBER(key, number)                                                                        \
    {                                                                                              \
        key, .value = { PMIX_UINT32, .data.uint32 = (number) }                                     \
    }
#define FLAG(key)                                                                                  \
    {                                                                                              \
        key, .value = { PMIX_BOOL, .data.flag = true }                                             \
    }
#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define ARRAY(infos)                                                                               \
    {                                                                                              \
        PMIX_DATA_ARRAY, .data.darray = &(pmix_data_array_t)                                       \
        {                                                                                          \
            PMIX_INFO, COUNT(infos), infos                                                         \
        }                                                                                          \
    }

enum {
    MOVING_SIZE = 400000, /* takes the segment to a new generation */
    HUGE_SIZE = 2200000,  /* takes it past one huge page */
};

static void check_text(pmix_value_t *value, const char *key, const char *text)
{
    if (value->type != PMIX_STRING || strcmp(value->data.string, text) != 0)
        errx(WRONG_ANSWER, "%s is not '%s'", key, text);
    PMIX_VALUE_RELEASE(value);
}

static void expect(const pmix_proc_t *proc, const char *key, const pmix_info_t *qualifier,
                   const char *text)
{
    pmix_value_t *value = NULL;
    must_succeed(PMIx_Get(proc, key, qualifier, qualifier != NULL, &value), key);
    check_text(value, key, text);
}

/* For what a rank that has fallen back to hash need not find. */
static void expect_if_found(const pmix_proc_t *proc, const char *key, const char *realm,
                            const char *text)
{
    pmix_value_t *value = NULL;
    pmix_info_t directives[] = {FLAG(PMIX_OPTIONAL), FLAG("")};
    snprintf(directives[1].key, sizeof(directives[1].key), "%s", realm ?: "");
    if (PMIx_Get(proc, key, directives, realm != NULL ? 2 : 1, &value) == PMIX_SUCCESS)
        check_text(value, key, text);
}

static pmix_proc_t in_own_job(pmix_rank_t rank)
{
    pmix_proc_t proc = self;
    proc.rank = rank;
    return proc;
}

static void ask_host(pmix_info_t directives[], size_t count)
{
    pmix_info_t *results = NULL;
    size_t result_count = 0;
    must_succeed(PMIx_Job_control(NULL, 0, directives, count, &results, &result_count),
                 directives->key);
    PMIX_INFO_FREE(results, result_count);
}

static void exchange(unsigned number, size_t size)
{
    struct round round = {.number = number, .size = size};
    put_round(round);
    fence(true);
    check_round(round);
    fence(false);
}

/* On any store, PMIx 4.2.2 finds no value by its qualifier. */
static void exchange_qualified_value(void)
{
    pmix_proc_t peer = in_own_job(job_size - 1 - self.rank);
    pmix_info_t parts[] = {TEXT("paint", "red"), NUMBER("colour", 1)};
    parts[1].flags = PMIX_INFO_QUALIFIER;
    MUST(PMIx_Put(PMIX_GLOBAL, PMIX_QUALIFIED_VALUE, &(pmix_value_t)ARRAY(parts)));
    exchange(1, 64);
    if (PMIX_VERSION_MAJOR > 4)
        expect(&peer, "paint", &parts[1], "red");
}

/* The API may refuse a view, but one that it gives must be right. */
static void view(shmstore_handle *handle, unsigned round)
{
    char label[32];
    shmstore_bytes bytes;
    int length = snprintf(label, sizeof(label), "round %u of rank 0", round);
    if (handle != NULL && shmstore_view(handle, 0, &bytes) == SHMSTORE_OK &&
        strncmp(bytes.data, label, length) != 0)
        errx(WRONG_ANSWER, "wrong view in round %u", round);
}

static void view_two_generations(void)
{
    shmstore_handle *handle;
    shmstore_open(NULL, "latest", &handle);
    view(handle, 1);
    fence(false);
    exchange(2, MOVING_SIZE);
    view(handle, 2);
    shmstore_release(handle);
}

static void store_in_host(pmix_rank_t rank, pmix_info_t value)
{
    pmix_proc_t proc = in_own_job(rank);
    pmix_info_t store[] = {{LAUNCH_STORE, .value = {PMIX_PROC, .data.proc = &proc}}, value};
    ask_host(store, COUNT(store));
}

static void update_own_job(void)
{
    pmix_proc_t job = in_own_job(PMIX_RANK_WILDCARD);
    pmix_info_t node[] = {TEXT(PMIX_HOSTNAME, self.rank == 0 ? "node0" : "node1"),
                          TEXT("new.node", "node")};
    store_in_host(PMIX_RANK_WILDCARD, (pmix_info_t)TEXT("new.job", "job"));
    store_in_host(self.rank, (pmix_info_t)TEXT("new.rank", "rank"));
    store_in_host(PMIX_RANK_WILDCARD, (pmix_info_t){PMIX_NODE_INFO_ARRAY, .value = ARRAY(node)});
    expect_if_found(&job, "new.job", NULL, "job");
    expect_if_found(&self, "new.rank", NULL, "rank");
    expect_if_found(&job, "new.node", PMIX_NODE_INFO, "node");
}

/* The first get tells libpmix of the job, and the second asks for its segment. */
static void visit_job(const char *name, const char *nodes, const char *ranks, size_t size)
{
    pmix_proc_t job = {.rank = PMIX_RANK_WILDCARD};
    snprintf(job.nspace, sizeof(job.nspace), "%s.%u", name, self.rank);
    pmix_byte_object_t ballast = {must_have(calloc(1, size)), size};
    pmix_info_t registration[] = {
        TEXT(LAUNCH_OTHER_JOB, job.nspace),
        NUMBER(PMIX_JOB_SIZE, 2),
        NUMBER(PMIX_USERID, getuid()),
        TEXT(PMIX_NODE_MAP, nodes),
        TEXT(PMIX_PROC_MAP, ranks),
        TEXT("other.job", name),
        {"other.ballast", .value = {PMIX_BYTE_OBJECT, .data.bo = ballast}}};
    ask_host(registration, COUNT(registration));
    free(ballast.bytes);
    pmix_value_t *ranks_in_job = NULL;
    MUST(PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &ranks_in_job));
    PMIX_VALUE_RELEASE(ranks_in_job);
    expect(&job, "other.job", NULL, name);
    job.rank = 1;
    expect_if_found(&job, PMIX_HOSTNAME, NULL, "node1");
    ask_host(registration, 1);
}

int main(void)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    join_job();
    exchange_qualified_value();
    view_two_generations();
    update_own_job();
    visit_job("raw", "raw:node0,node1", "raw:0;1", HUGE_SIZE);
    visit_job("plain", "node0,node1", "0;1", 1);
    /* PMIx 7's hash knows no ranges, but reads these two ranks right. */
    visit_job("ranges", PMIX_VERSION_MAJOR < 7 ? "pmix[node[1:0-1]]" : "node0,node1", "pmix[0;1]",
              1);
    fence(false);
    MUST(PMIx_Finalize(NULL, 0));
    puts("ranks read: everything");
    return 0;
}

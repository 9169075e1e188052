/* rank [--fence]: calls PMIx_Init. With the option, it then publishes its values, joins a fence
 * that collects the job's, and checks those of a few ranks from all over the job. */
#include <pmix.h>

#include "bench/job.h"
#include "bench/launchers/checkpoint.h"
#include "bench/launchers/values.h"
#include "bench/store_in_use.h"
#include "bench/timing.h"

enum {
    PEERS_READ = 4
};

static const struct job job = {.keys = KEYS, .value_size = VALUE_SIZE};
static pmix_proc_t self;

static void check(pmix_status_t status, const char *call)
{
    if (status != PMIX_SUCCESS)
        checkpoint_fail(call, PMIx_Error_string(status));
}

static void publish(void)
{
    char key[KEY_NAME_SIZE], bytes[VALUE_SIZE];
    pmix_value_t value = {PMIX_BYTE_OBJECT, .data.bo = {bytes, sizeof(bytes)}};
    for (struct stamp stamp = {.rank = self.rank}; stamp.key < KEYS; stamp.key++) {
        job_key_name(&job, stamp, key);
        value_fill(stamp, bytes, sizeof(bytes));
        check(PMIx_Put(PMIX_GLOBAL, key, &value), "PMIx_Put");
    }
    check(PMIx_Commit(), "PMIx_Commit");
}

static void collect(void)
{
    pmix_info_t info = {0};
    PMIx_Info_load(&info, PMIX_COLLECT_DATA, &(bool){true}, PMIX_BOOL);
    check(PMIx_Fence(NULL, 0, &info, 1), "PMIx_Fence");
}

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
    pmix_proc_t proc = self;
    pmix_value_t *value;
    proc.rank = rank;
    check(PMIx_Get(&proc, key, NULL, 0, &value), "PMIx_Get");
    return value;
}

static void check_values_of(pmix_rank_t rank)
{
    char key[KEY_NAME_SIZE];
    for (struct stamp stamp = {.rank = rank}; stamp.key < KEYS; stamp.key++) {
        job_key_name(&job, stamp, key);
        pmix_value_t *value = get(rank, key);
        if (value->type != PMIX_BYTE_OBJECT || value->data.bo.size != VALUE_SIZE ||
            !value_matches(stamp, value->data.bo.bytes, VALUE_SIZE))
            checkpoint_fail("PMIx_Get", "a wrong value");
        PMIX_VALUE_RELEASE(value);
    }
}

static void exchange(void)
{
    publish();
    collect();
    pmix_value_t *size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    uint32_t ranks = size->data.uint32;
    PMIX_VALUE_RELEASE(size);
    for (uint32_t peer = 0; peer < PEERS_READ; peer++)
        check_values_of((self.rank + 1 + peer * (ranks / PEERS_READ)) % ranks);
}

int main(int argc, char **argv)
{
    double start = seconds_now();
    check(PMIx_Init(&self, NULL, 0), "PMIx_Init");
    checkpoint_pass(start, store_in_use());

    if (argc > 1 && strcmp(argv[1], "--fence") == 0) {
        start = seconds_now();
        exchange();
        checkpoint_pass(start, store_in_use());
    }
    return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

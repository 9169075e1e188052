#include "tests/faults/exchange.h"

#include <stdio.h>
#include <string.h>

#include "dstore/format.h"

enum {
    LABEL_SIZE = 48
};

pmix_proc_t self;
uint32_t job_size;
pmix_rank_t first_rank;

/* Once hash has answered, its cache may repeat that answer after an overwrite. */
static unsigned first_round_on_hash;

pmix_value_t *get(pmix_rank_t rank, const char *key, const pmix_info_t *directive)
{
    pmix_proc_t proc = self;
    pmix_value_t *value = NULL;
    proc.rank = rank;
    must_succeed(PMIx_Get(&proc, key, directive, directive != NULL, &value), key);
    return value;
}

void join_job(void)
{
    MUST(PMIx_Init(&self, NULL, 0));
    pmix_value_t *size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, NULL);
    job_size = size->data.uint32;
    PMIX_VALUE_RELEASE(size);
}

void fence(bool collect)
{
    pmix_info_t info;
    pmix_proc_t *procs = must_have(calloc(job_size, sizeof(*procs)));
    size_t count = 0;
    for (pmix_rank_t rank = first_rank; first_rank > 0 && rank < job_size; rank++, count++)
        PMIX_LOAD_PROCID(&procs[count], self.nspace, rank);
    PMIX_INFO_LOAD(&info, PMIX_COLLECT_DATA, &collect, PMIX_BOOL);
    MUST(PMIx_Fence(count > 0 ? procs : NULL, count, &info, 1));
    free(procs);
}

/* A label that says whose value it is, then noise that libpmix cannot compress. */
static pmix_byte_object_t bytes_of(struct round round, pmix_rank_t rank)
{
    size_t size = LABEL_SIZE + (round.uneven && rank % 3 != 1 ? 0 : round.size);
    char *bytes = must_have(calloc(1, size));
    snprintf(bytes, LABEL_SIZE, "round %u of rank %u, salt %s", round.number, rank,
             getenv("SALT") ?: "");
    uint64_t noise = (uint64_t)round.number << 32 | rank;
    for (size_t i = LABEL_SIZE; i < size; i++) {
        noise = noise * UINT64_C(6364136223846793005) + 1;
        bytes[i] = (char)(noise >> 56);
    }
    return (pmix_byte_object_t){bytes, size};
}

static void put_bytes(const char *key, struct round round)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = bytes_of(round, self.rank)};
    MUST(PMIx_Put(PMIX_GLOBAL, key, &value));
    free(value.data.bo.bytes);
}

void put_round(struct round round)
{
    pmix_key_t key;
    snprintf(key, sizeof(key), "round%u", round.number);
    put_bytes(key, round);
    put_bytes("latest", (struct round){.number = round.number});
    MUST(PMIx_Commit());
}

static bool is_value_of(const pmix_value_t *value, struct round round, pmix_rank_t rank)
{
    pmix_byte_object_t expected = bytes_of(round, rank);
    bool equal = value->type == PMIX_BYTE_OBJECT && value->data.bo.size == expected.size &&
                 memcmp(value->data.bo.bytes, expected.bytes, expected.size) == 0;
    free(expected.bytes);
    return equal;
}

void check_value(struct round round, pmix_rank_t rank)
{
    pmix_key_t key;
    snprintf(key, sizeof(key), "round%u", round.number);
    pmix_value_t *value = get(rank, key, NULL);
    if (!is_value_of(value, round, rank))
        errx(WRONG_ANSWER, "wrong %s of rank %u", key, rank);
    PMIX_VALUE_RELEASE(value);
}

static void check_latest(unsigned newest, pmix_rank_t rank)
{
    pmix_value_t *value = get(rank, "latest", NULL);
    struct round round = {.number = first_round_on_hash ?: newest};
    while (!is_value_of(value, round, rank))
        if (++round.number > newest)
            errx(WRONG_ANSWER, "outdated value of rank %u in round %u", rank, newest);
    PMIX_VALUE_RELEASE(value);
}

static bool live_segment_has(const char *label)
{
    static FILE *maps; /* stays open, since a test may take the free descriptors away */
    if (maps == NULL)
        maps = must_have(fopen("/proc/self/maps", "re"));
    rewind(maps);
    bool found = false;
    for (char line[1024]; fgets(line, sizeof(line), maps) != NULL;) {
        void *start;
        if (strstr(line, "memfd:shmstore") != NULL && sscanf(line, "%p", &start) == 1) {
            const struct ds_header *header = start;
            found |= header->state == DS_LIVE && memmem(start, header->used, label, LABEL_SIZE);
        }
    }
    return found;
}

bool check_round(struct round round)
{
    /* In a large job each rank takes a share, since hash needs a round trip for every peer. */
    uint32_t stride = 1 + job_size / 20;
    for (pmix_rank_t rank = first_rank + self.rank % stride; rank < job_size; rank += stride) {
        check_latest(round.number, rank);
        check_value(round, rank);
    }
    /* The farthest peer's value: with several nodes, it has crossed between them. */
    pmix_rank_t peer = self.rank < job_size / 2 ? job_size - 1 : first_rank;
    pmix_byte_object_t bytes = bytes_of(round, peer);
    bool served = live_segment_has(bytes.bytes);
    free(bytes.bytes);
    if (!served && first_round_on_hash == 0)
        first_round_on_hash = round.number;
    return served;
}

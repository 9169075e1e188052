#include "tests/faults/waiting.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/faults/exchange.h"

enum {
    THREADS = 8,
    KEYS = 4,
};

static pthread_barrier_t gate;
static sem_t answered;

struct numbered {
    pmix_rank_t rank;
    uint32_t number;
    char key[16];
};

static struct numbered numbered(pmix_rank_t rank, unsigned index)
{
    struct numbered value = {rank, .number = rank * 100 + index};
    snprintf(value.key, sizeof(value.key), "number%u", index);
    return value;
}

static void put_number(unsigned index)
{
    struct numbered own = numbered(self.rank, index);
    MUST(PMIx_Put(PMIX_GLOBAL, own.key, &(pmix_value_t){PMIX_UINT32, .data.uint32 = own.number}));
}

void put_numbers(const char *unused __attribute__((unused)))
{
    for (unsigned index = 0; index < KEYS; index++)
        put_number(index);
    MUST(PMIx_Commit());
    fence(false);
}

static void check_number(const struct numbered *expected, const pmix_value_t *value)
{
    if (value->type != PMIX_UINT32 || value->data.uint32 != expected->number)
        errx(WRONG_ANSWER, "wrong %s of rank %u", expected->key, expected->rank);
}

static void *read_number(void *argument)
{
    const struct numbered *expected = argument;
    pmix_value_t *value = get(expected->rank, expected->key, NULL);
    check_number(expected, value);
    PMIX_VALUE_RELEASE(value);
    return NULL;
}

static void *read_all_numbers(void *unused)
{
    pthread_barrier_wait(&gate);
    for (unsigned i = 0; i < job_size * KEYS; i++) {
        struct numbered expected = numbered(i / KEYS, i % KEYS);
        read_number(&expected);
    }
    return unused;
}

static pthread_t start_thread(void *(*task)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, task, argument) != 0)
        errx(1, "no thread");
    return thread;
}

void wait_in_threads(const char *how_many)
{
    pthread_t threads[THREADS];
    int count = strcmp(how_many, "one") == 0 ? 1 : THREADS;
    pthread_barrier_init(&gate, NULL, count);
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(read_all_numbers, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&gate);
    fence(false);
}

static void on_number(pmix_status_t status, pmix_value_t *value, void *expected)
{
    must_succeed(status, "PMIx_Get_nb");
    check_number(expected, value);
    sem_post(&answered);
}

void wait_in_callbacks(const char *unused __attribute__((unused)))
{
    unsigned count = job_size * KEYS;
    struct numbered *expected = must_have(calloc(count, sizeof(*expected)));
    sem_init(&answered, 0, 0);
    for (unsigned i = 0; i < count; i++) {
        pmix_proc_t proc = self;
        proc.rank = i / KEYS;
        expected[i] = numbered(proc.rank, i % KEYS);
        MUST(PMIx_Get_nb(&proc, expected[i].key, NULL, 0, on_number, &expected[i]));
    }
    for (unsigned i = 0; i < count; i++)
        sem_wait(&answered);
    free(expected);
    fence(false);
}

void overtake_waiting_thread(const char *unused __attribute__((unused)))
{
    struct numbered late = numbered(job_size - 1, 0), early = numbered(job_size - 2, 0);
    pthread_t thread = {0};
    if (self.rank == 0) {
        thread = start_thread(read_number, &late);
        usleep(200000);
        read_number(&early);
    } else if (self.rank == early.rank) {
        put_number(0);
        MUST(PMIx_Commit());
    }
    fence(false);
    put_number(0);
    MUST(PMIx_Commit());
    if (self.rank == 0)
        pthread_join(thread, NULL);
    fence(false);
}

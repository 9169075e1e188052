#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/store/unit.h"

static pthread_barrier_t meeting;
static struct ds_retired object;
static atomic_bool destroyed;

static void note_destruction(struct ds_retired *retired)
{
    destroyed = retired == &object;
}

static void retire_object(void)
{
    destroyed = false;
    ds_epoch_retire(&object, note_destruction);
}

static void *read_between_meetings(void *unused __attribute__((unused)))
{
    struct ds_thread *self = ds_epoch_enter();
    ds_thread_count(self);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    ds_epoch_leave(self);
    return self;
}

static pthread_t start_read(void)
{
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, read_between_meetings, NULL), 0);
    pthread_barrier_wait(&meeting);
    return thread;
}

static struct ds_thread *end_read(pthread_t thread)
{
    void *record;
    pthread_barrier_wait(&meeting);
    pthread_join(thread, &record);
    pthread_barrier_destroy(&meeting);
    return record;
}

TEST(an_object_goes_at_once_if_nobody_reads)
{
    retire_object();
    assert_true(destroyed);
}

TEST(an_object_waits_for_earlier_reads_only)
{
    pthread_t earlier = start_read();
    retire_object();
    ds_epoch_leave(ds_epoch_enter());
    assert_false(destroyed);

    struct ds_thread *later = ds_epoch_enter();
    end_read(earlier);
    assert_true(destroyed);
    ds_epoch_leave(later);
}

TEST(a_finished_thread_passes_on_its_record_and_keeps_its_tally)
{
    uint64_t before = ds_thread_tallies();
    struct ds_thread *first = end_read(start_read());
    assert_ptr_equal(end_read(start_read()), first);
    assert_int_equal(ds_thread_tallies(), before + 2);
}

TEST(threads_that_share_a_cache_slot_have_records_of_their_own)
{
    static struct ds_thread other = {.owner = 1};
    while (ds_thread_cache_slot(other.owner) != ds_thread_cache_slot(ds_thread_id()))
        other.owner++;
    *ds_thread_cache_slot(other.owner) = &other;
    struct ds_thread *self = ds_epoch_enter();
    assert_int_equal(self->owner, ds_thread_id());
    ds_epoch_leave(self);
    assert_ptr_equal(*ds_thread_cache_slot(other.owner), &other);
    other.owner = 0;
}

TEST(a_forked_child_does_not_wait_for_its_parents_threads)
{
    pthread_t thread = start_read();
    pid_t child = fork();
    if (child == 0) {
        retire_object();
        _exit(!destroyed);
    }
    int status = -1;
    waitpid(child, &status, 0);
    end_read(thread);
    assert_int_equal(status, 0);
}

int test_epoch(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_goes_at_once_if_nobody_reads),
        cmocka_unit_test(an_object_waits_for_earlier_reads_only),
        cmocka_unit_test(a_finished_thread_passes_on_its_record_and_keeps_its_tally),
        cmocka_unit_test(threads_that_share_a_cache_slot_have_records_of_their_own),
        cmocka_unit_test(a_forked_child_does_not_wait_for_its_parents_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

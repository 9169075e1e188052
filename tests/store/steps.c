/* Runs a writer under ptrace, one instruction at a time, and reads everything after each one. Then
 * kills a fresh writer at each system call, and at each store that changes what readers see. */
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dstore/descriptor.h"
#include "tests/store/support.h"

enum {
    READERS = 2
};

static const int numa_nodes[READERS] = {DS_NODE_ANY, DS_NODE_INTERLEAVED};
static char large[2 * KIB];

static const struct change {
    uint32_t row;
    const char *key, *before, *after;
} changes[] = {
    {0, "a", "old", "new"},     /* an overwrite */
    {0, "b", "old", NULL},      /* a removal */
    {0, "c", "same", "same"},   /* no change */
    {0, "d", NULL, "new"},      /* the row grows */
    {0, "e", NULL, "new"},      /* a new key */
    {9, "a", NULL, "new"},      /* the directory grows */
    {1, "a", "old", large},     /* a new generation */
    {1, "b", "old", "drafted"}, /* an overwrite that waits for the flush */
};

struct run {
    pid_t writer;
    struct ds_reader readers[READERS];
    unsigned changed[READERS]; /* a bit for each change that the reader has seen */
    bool abandoned[READERS];
};

/* A value that filled a whole segment would take as many steps to replica as it has bytes. */
static void leave_no_room_for_large(struct ds_writer *writer)
{
    const struct ds_header *header = ds_writer_segment(writer).header;
    put_fillers(writer, 1, header->capacity - header->used - sizeof(large), 0);
    put_text(writer, 0, "filler", NULL);
}

static void be_the_writer(int channel)
{
    struct ds_error error;
    struct ds_writer *writer = create_writer(default_options());
    for (size_t i = 0; i < COUNT(changes); i++)
        put_text(writer, changes[i].row, changes[i].key, changes[i].before);
    for (int i = 0; i < READERS; i++)
        ds_send(channel, "", 1, ds_writer_mailbox(writer, numa_nodes[i], &error));
    leave_no_room_for_large(writer);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(1);
    raise(SIGSTOP);

    for (size_t i = 0; i < COUNT(changes); i++)
        put_text(writer, changes[i].row, changes[i].key, changes[i].after);
    flush(writer);
    ds_writer_abandon(writer);
    _exit(0);
}

static void start_run(struct run *run)
{
    int ends[2], status;
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    *run = (struct run){.writer = fork()};
    if (run->writer == 0)
        be_the_writer(ends[1]);
    assert_true(waitpid(run->writer, &status, 0) > 0 && WIFSTOPPED(status));
    for (int i = 0; i < READERS; i++) {
        struct ds_error error;
        int mailbox;
        ds_receive(ends[0], &(char){0}, 1, 0, &mailbox);
        assert_true(ds_reader_open(&run->readers[i], mailbox, TOKEN, &error));
    }
    close(ends[0]);
    close(ends[1]);
}

static void end_run(struct run *run)
{
    for (int i = 0; i < READERS; i++)
        ds_reader_close(&run->readers[i]);
}

/* False once the writer has finished. */
static bool step(const struct run *run, int request)
{
    int status;
    assert_int_equal(ptrace(request, run->writer, NULL, NULL), 0);
    assert_int_equal(waitpid(run->writer, &status, 0), run->writer);
    assert_true(status == 0 || (WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP));
    return status != 0;
}

static bool holds(struct ds_segment segment, const struct change *change, const char *text)
{
    struct ds_bytes found = {0};
    struct ds_entry entry = entry_of(0, change->row, change->key, NULL, 0);
    enum ds_result result = look_up(segment, &entry, &found);
    if (text == NULL)
        return result == DS_ABSENT;
    return result == DS_FOUND && found.size == strlen(text) + 1 &&
           memcmp(found.data, text, found.size) == 0;
}

static unsigned changes_in(struct ds_segment segment)
{
    unsigned changed = 0;
    for (size_t i = 0; i < COUNT(changes); i++) {
        if (holds(segment, &changes[i], changes[i].after))
            changed |= 1U << i;
        else if (!holds(segment, &changes[i], changes[i].before))
            fail_msg("change %zu shows neither the old value nor the new one", i);
    }
    return changed;
}

/* Tells whether any reader sees something new. */
static bool check_readers(struct run *run)
{
    bool news = false;
    for (int i = 0; i < READERS; i++) {
        struct ds_thread *self = ds_epoch_enter();
        struct ds_mapping *mapping = ds_reader_live(&run->readers[i]);
        unsigned changed = mapping != NULL ? changes_in(mapping->segment) : run->changed[i];
        ds_epoch_leave(self);
        assert_int_equal(run->changed[i] & ~changed, 0);
        assert_true(mapping == NULL ? changed == (1U << COUNT(changes)) - 1 : !run->abandoned[i]);
        news |= changed != run->changed[i];
        run->changed[i] = changed;
        run->abandoned[i] = mapping == NULL;
    }
    return news;
}

static void kill_writer(struct run *run)
{
    kill(run->writer, SIGKILL);
    assert_int_equal(waitpid(run->writer, NULL, 0), run->writer);
    assert_false(check_readers(run));
}

static void stopped_at_every_instruction(void **state __attribute__((unused)))
{
    struct run run;
    unsigned long steps = 0;
    start_run(&run);
    for (; step(&run, PTRACE_SINGLESTEP); steps++)
        check_readers(&run);
    assert_true(run.abandoned[0] && run.abandoned[1]);
    end_run(&run);
    printf("stopped at %lu instructions\n", steps);
}

static void killed_at_every_system_call(void **state __attribute__((unused)))
{
    unsigned stops = 0;
    for (bool alive = true; alive; stops++) {
        struct run run;
        start_run(&run);
        for (unsigned i = 0; alive && i <= stops; i++) {
            alive = step(&run, PTRACE_SYSCALL);
            check_readers(&run);
        }
        if (alive)
            kill_writer(&run);
        end_run(&run);
    }
    assert_true(stops > 20);
    printf("killed at %u system call entries and exits\n", stops - 1);
}

/* The changes before the new generation make no system call: five, in two replicas. */
static void killed_at_every_store_that_publishes(void **state __attribute__((unused)))
{
    for (unsigned stores = 1; stores <= 5 * READERS; stores++) {
        struct run run;
        start_run(&run);
        check_readers(&run);
        for (unsigned seen = 0; seen < stores; seen += check_readers(&run))
            assert_true(step(&run, PTRACE_SINGLESTEP));
        kill_writer(&run);
        end_run(&run);
    }
}

int main(void)
{
    memset(large, 'x', sizeof(large) - 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stopped_at_every_instruction),
        cmocka_unit_test(killed_at_every_system_call),
        cmocka_unit_test(killed_at_every_store_that_publishes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

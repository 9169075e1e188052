#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dstore/mailbox.h"
#include "tests/store/fixture.h"

static void assert_no_segment(const char *cause)
{
    struct ds_thread *self = ds_epoch_enter();
    assert_null(ds_reader_live(&reader));
    assert_null(ds_reader_follow(&reader, &error));
    ds_epoch_leave(self);
    assert_string_equal(error.text, cause);
}

TEST(an_idle_reader_skips_generations_and_nothing_piles_up)
{
    for (int i = 0; i < 5; i++)
        force_generation();
    put_text(writer, 0, "key", "newest");
    flush(writer);
    assert_text(live_segment(&reader), 0, "key", "newest");
    assert_int_equal(count_mappings("memfd:shmstore"), 2);

    char byte;
    assert_int_equal(recv(reader.mailbox, &byte, 1, MSG_DONTWAIT), 1);
    assert_int_equal(recv(reader.mailbox, &byte, 1, MSG_DONTWAIT), -1);
}

TEST(a_held_mapping_outlives_its_generation)
{
    put_text(writer, 0, "key", "old");
    flush(writer);
    live_segment(&reader);
    struct ds_mapping *held = reader.current;
    ds_mapping_hold(held);
    force_generation();
    put_text(writer, 0, "key", "new");
    flush(writer);

    assert_text(live_segment(&reader), 0, "key", "new");
    assert_text(held->segment, 0, "key", "old");
    assert_int_equal(count_mappings("memfd:shmstore"), 3);
    ds_mapping_release(held);
    assert_int_equal(count_mappings("memfd:shmstore"), 2);
}

TEST(the_newest_values_outlive_the_writer)
{
    put_text(writer, 0, "key", "last");
    force_generation();
    ds_writer_destroy(writer);
    writer = NULL;
    assert_text(live_segment(&reader), 0, "key", "last");
}

TEST(an_abandoned_segment_is_not_read)
{
    for (int behind = 0; behind < 2; behind++) {
        restart_store(default_options());
        if (behind)
            force_generation();
        ds_writer_abandon(writer);
        writer = NULL;
        assert_no_segment("");

        struct ds_reader late;
        assert_false(ds_reader_open(&late, dup(reader.mailbox), TOKEN, &error));
        assert_contains(error.text, "given up");
        ds_reader_drop(&reader);
        assert_int_equal(count_mappings("memfd:shmstore"), 0);
    }
}

TEST(a_reader_that_cannot_follow_says_why_and_gives_nothing_old)
{
    force_generation();
    int number = reader.mailbox;
    assert_int_equal(dup2(STDERR_FILENO, number), number);
    assert_no_segment("the program has closed shmstore's descriptor");
    ds_reader_close(&reader);
    assert_int_equal(close(number), 0); /* it was still open */
}

TEST(another_jobs_segment_is_refused)
{
    struct ds_reader other;
    assert_false(ds_reader_open(&other, dup(reader.mailbox), TOKEN + 1, &error));
    assert_contains(error.text, "this job's server");
}

static void assert_refused(struct ds_header header, size_t size, int seals, const char *cause)
{
    struct ds_segment segment;
    int fd = memfd_create("shmstore", MFD_ALLOW_SEALING);
    assert_int_equal(write(fd, &header, size), size);
    assert_int_equal(fcntl(fd, F_ADD_SEALS, seals), 0);
    assert_false(ds_segment_map(fd, &segment, &error));
    assert_contains(error.text, cause);
    close(fd);
}

TEST(a_file_that_is_no_whole_sealed_segment_is_refused)
{
    const size_t size = sizeof(struct ds_header);
    struct ds_header header = {.magic = DS_MAGIC, .format = DS_FORMAT, .capacity = size};
    assert_refused(header, size, 0, "not sealed");
    assert_refused(header, size - 1, F_SEAL_SHRINK, "impossible size");
    header.capacity++;
    assert_refused(header, size, F_SEAL_SHRINK, "not what its header says");
    header.format++;
    assert_refused(header, size, F_SEAL_SHRINK, "the segment has format");
    header.magic++;
    assert_refused(header, size, F_SEAL_SHRINK, "no segment");
}

static void assert_unchangeable(int fd, off_t size)
{
    assert_int_equal(pwrite(fd, "x", 1, 0), -1);
    assert_int_equal(ftruncate(fd, 0), -1);
    assert_int_equal(ftruncate(fd, size + 1), -1);
    assert_int_equal(fallocate(fd, FALLOC_FL_KEEP_SIZE, size, MIB), -1);
    assert_int_equal(fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size), -1);
    assert_int_equal(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE), -1);
    assert_ptr_equal(mmap(NULL, size, PROT_WRITE, MAP_SHARED, fd, 0), MAP_FAILED);
    assert_int_equal(errno, EPERM);
}

/* qemu-user reports success for any advice, even for one that no kernel knows. */
static bool madvise_is_ignored(void)
{
    return madvise(NULL, 0, -1) == 0;
}

TEST(no_reader_can_change_or_resize_a_segment)
{
    put_text(writer, 0, "key", "text");
    flush(writer);
    struct ds_segment segment = live_segment(&reader);
    assert_int_equal(mprotect((void *)segment.header, segment.size, PROT_WRITE), -1);
    if (!madvise_is_ignored())
        assert_int_equal(madvise((void *)segment.header, segment.size, MADV_REMOVE), -1);
    assert_int_equal(send(reader.mailbox, "x", 1, MSG_NOSIGNAL), -1);

    int fd = -1;
    char path[32];
    assert_true(ds_mailbox_peek(reader.mailbox, &fd, &error) && fd >= 0);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    int reopened = open(path, O_RDWR);
    assert_true(reopened >= 0);
    assert_unchangeable(fd, (off_t)segment.size);
    assert_unchangeable(reopened, (off_t)segment.size);
    close(reopened);
    close(fd);
    assert_text(segment, 0, "key", "text");
}

TEST(a_forked_child_keeps_the_readers_mapping_but_not_the_writers)
{
    if (madvise_is_ignored())
        skip();
    pid_t child = fork();
    if (child == 0)
        _exit(count_mappings("memfd:shmstore") != 1 || ds_reader_live(&reader) == NULL);
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

TEST(a_reader_that_empties_the_mailbox_causes_no_old_answer)
{
    char byte;
    assert_int_equal(recv(reader.mailbox, &byte, 1, 0), 1);
    force_generation();
    assert_no_segment("");
}

TEST(an_offset_beyond_the_mapping_is_an_error)
{
    put_text(writer, 0, "key", "text");
    flush(writer);
    struct ds_segment whole = live_segment(&reader);
    struct ds_bytes found;
    for (uint64_t size = sizeof(*whole.header); size < whole.header->used; size += DS_UNIT)
        assert_int_equal(ds_lookup((struct ds_segment){whole.header, size}, 0, 0, "key", &found),
                         DS_CORRUPT);
}

int test_reader(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(an_idle_reader_skips_generations_and_nothing_piles_up),
        STORE_TEST(a_held_mapping_outlives_its_generation),
        STORE_TEST(the_newest_values_outlive_the_writer),
        STORE_TEST(an_abandoned_segment_is_not_read),
        STORE_TEST(a_reader_that_cannot_follow_says_why_and_gives_nothing_old),
        STORE_TEST(another_jobs_segment_is_refused),
        STORE_TEST(a_file_that_is_no_whole_sealed_segment_is_refused),
        STORE_TEST(no_reader_can_change_or_resize_a_segment),
        STORE_TEST(a_forked_child_keeps_the_readers_mapping_but_not_the_writers),
        STORE_TEST(a_reader_that_empties_the_mailbox_causes_no_old_answer),
        STORE_TEST(an_offset_beyond_the_mapping_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* impostor MODE COMMAND...: a faulty server, while the command runs. Its one namespace is "fake".
 * Afterwards it prints how many blocks its segment has gained. */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "adapter/codec.h"
#include "adapter/schema.h"
#include "dstore/listener.h"

enum {
    NOBODY = 65534
};

/* One packed value, which is garbage, under one key of the job. */
struct forgery {
    struct ds_header header;
    uint32_t rows, reserved, row[2];
    uint32_t slots, filled;
    uint64_t slot;
    uint32_t hash;
    uint16_t length;
    uint8_t kind, tables;
    char text[8];
    uint32_t size, tag;
    char bytes[8];
};

#define REF(member) (offsetof(struct forgery, member) / DS_UNIT)

static const char *mode;
static int segment;

static bool is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void forge_segment(void)
{
    const uint64_t capacity = UINT64_C(8) << 30;
    const struct forgery forgery = {
        .header = {DS_MAGIC, DS_FORMAT, OLDEST_SERVER_RELEASE, .state = DS_LIVE,
                   .directories[TABLE_JOB] = REF(rows), .capacity = capacity},
        .rows = is("sparse") ? 1 << 30 : 1,
        .row = {is("corrupt") ? UINT32_MAX : REF(slots)},
        .slots = 1,
        .slot = ds_slot(REF(hash), REF(size)),
        .length = 3,
        .text = "key",
        .size = 2,
        .tag = TAG_PACKED | PMIX_PROC | (is("packer") ? 999 : 41) << TAG_PACKER_SHIFT,
        .bytes = "\xff\xff",
    };
    segment = memfd_create("forgery", MFD_ALLOW_SEALING | MFD_CLOEXEC);
    if (write(segment, &forgery, sizeof(forgery)) < 0 || ftruncate(segment, capacity) != 0 ||
        (!is("unsealed") && fcntl(segment, F_ADD_SEALS, F_SEAL_SHRINK) != 0))
        err(1, "forging a segment");
}

static int serve(const struct ds_request *request, uid_t peer, struct ds_reply *reply)
{
    static unsigned long count;
    (void)peer;
    if (is("refuses")) {
        snprintf(reply->text, sizeof(reply->text), "no\033[2J");
        return -1;
    }
    if (request->replica > 0 ||
        (strcmp(request->nspace, "fake") >= 0 && !is("repeats") && !is("endless")))
        return -1;
    snprintf(reply->text, sizeof(reply->text), is("endless") ? "fake%020lu" : "fake", count++);
    return segment;
}

static bool admit_all(uid_t user __attribute__((unused)))
{
    return true;
}

static long allocated_blocks(void)
{
    struct stat file;
    return fstat(segment, &file) == 0 ? file.st_blocks : -1;
}

int main(int argc, char **argv)
{
    struct ds_listener listener;
    struct ds_error error;
    if (argc < 3)
        errx(2, "usage: impostor MODE COMMAND...");
    mode = argv[1];
    forge_segment();
    long blocks = allocated_blocks();

    /* A peer sees the user that began to listen. */
    uid_t user = geteuid();
    if (is("nobody") && seteuid(NOBODY) != 0)
        err(1, "seteuid");
    if (!ds_listener_open(&listener, admit_all, serve, &error) || seteuid(user) != 0)
        errx(1, "cannot listen");

    if (fork() == 0) {
        execvp(argv[2], argv + 2);
        err(127, "%s", argv[2]);
    }
    int status = 0;
    while (waitpid(-1, &status, WNOHANG) == 0)
        if (poll(&(struct pollfd){listener.poll_fd, is("silent") ? 0 : POLLIN, 0}, 1, 10) > 0)
            ds_listener_work(&listener);
    fprintf(stderr, "impostor: %ld blocks gained\n", allocated_blocks() - blocks);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

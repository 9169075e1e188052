/* What one process asks changes what its server holds, so only one acts at a time. The turn is a
 * counter in a mapped file: PMIx, which is under test, has no part in keeping the order. */
#include "tests/differential/stage.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/host/must.h"

struct stage stage;

static _Atomic uint32_t *turn;
static uint32_t turns_before_this_round;
static uint64_t random_state;

void stage_open(const char *folder)
{
    if (chdir(folder) != 0)
        err(1, "%s", folder);
    int file = open("turn", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, sizeof *turn) != 0)
        err(1, "turn");
    turn = mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    stage.transcript = fopen("transcript", "ae");
    if (turn == MAP_FAILED || !stage.transcript)
        err(1, "%s", folder);
    close(file);
}

uint32_t stage_count(unsigned roles)
{
    return (roles & PARENT ? stage.nodes * stage.ranks_per_node : 0) +
           (roles & CHILD ? CHILD_COUNT : 0) + (roles & TOOL ? stage.nodes : 0);
}

uint32_t stage_node_of(enum role role, pmix_rank_t rank)
{
    return rank / ((stage_count(role) + stage.nodes - 1) / stage.nodes);
}

const char *stage_nspace_of(enum role role)
{
    return role == PARENT ? PARENT_NSPACE : role == CHILD ? CHILD_NSPACE : "tool";
}

bool stage_await_turn(unsigned roles)
{
    uint32_t mine =
        turns_before_this_round + stage_count(roles & (stage.role - 1)) + stage.self.rank;
    turns_before_this_round += stage_count(roles);
    if (!(roles & stage.role))
        return false;
    for (uint32_t now; (now = *turn) != mine;)
        syscall(SYS_futex, turn, FUTEX_WAIT, now, NULL, NULL, 0);
    random_state = stage_shared_random(mine);
    return true;
}

void stage_end_turn(void)
{
    if (fflush(stage.transcript) != 0)
        err(1, "transcript");
    ++*turn;
    syscall(SYS_futex, turn, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void stage_begin_line(const char *event)
{
    fprintf(stage.transcript, "%s\t%s:%u", event, stage.self.nspace, stage.self.rank);
}

uint64_t stage_shared_random(uint64_t topic)
{
    const uint64_t words[] = {stage.seed, stage.step, topic};
    return XXH64(words, sizeof words, 0);
}

uint64_t stage_random(void)
{
    return stage_shared_random(random_state++);
}

void stage_share_sequence(void)
{
    random_state = 0;
}

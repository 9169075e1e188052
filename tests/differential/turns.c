/* What one process asks changes what its server holds, so only one acts at a time. The turn is a
 * counter in a mapped file: PMIx, which is under test, has no part in keeping the order. */
#include "tests/differential/turns.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/host/must.h"

struct scenario scenario;

static _Atomic uint32_t *turn;
static uint32_t turns_before_this_round;
static uint64_t random_state;

bool runs_on(unsigned first, unsigned last)
{
    return (first <= scenario.rank_release && scenario.rank_release <= last) ||
           (first <= scenario.server_release && scenario.server_release <= last);
}

bool is_playing(const char *word)
{
    char *rest = strdupa(scenario.variant);
    for (char *each; (each = strtok_r(rest, " ", &rest));)
        if (strcmp(each, word) == 0)
            return true;
    return false;
}

void open_shared_files(const char *folder)
{
    if (chdir(folder) != 0)
        err(1, "%s", folder);
    int file = open("turn", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, sizeof *turn) != 0)
        err(1, "turn");
    turn = mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    scenario.transcript = fopen("transcript", "ae");
    if (turn == MAP_FAILED || !scenario.transcript)
        err(1, "%s", folder);
    close(file);
}

uint32_t process_count(unsigned roles)
{
    return (roles & PARENT ? scenario.nodes * scenario.ranks_per_node : 0) +
           (roles & CHILD ? CHILD_COUNT : 0) +
           (roles & TOOL ? scenario.first_node + scenario.nodes : 0);
}

static uint32_t first_node_of(enum role role, pmix_rank_t rank)
{
    if (role == TOOL)
        return rank;
    uint32_t count = process_count(role);
    return scenario.first_node + layout_node_of(scenario.layout, count,
                                                (count + scenario.nodes - 1) / scenario.nodes,
                                                rank);
}

pmix_rank_t moving_rank(void)
{
    pmix_rank_t rank = process_count(PARENT) - 1;
    while (rank > 0 && first_node_of(PARENT, rank) == first_node_of(PARENT, 0))
        rank--;
    return rank;
}

uint32_t node_of(enum role role, pmix_rank_t rank)
{
    bool has_moved = scenario.rank_has_moved && role == PARENT && rank == moving_rank();
    return first_node_of(role, has_moved ? 0 : rank);
}

uint32_t own_node(void)
{
    return node_of(scenario.role, scenario.self.rank);
}

pmix_proc_t proc_of(enum role role, pmix_rank_t rank)
{
    pmix_proc_t proc;
    PMIX_LOAD_PROCID(&proc, nspace_of(role), rank);
    return proc;
}

const char *nspace_of(enum role role)
{
    return role == PARENT ? PARENT_NSPACE : role == CHILD ? CHILD_NSPACE : "tool";
}

void skip_round(unsigned roles)
{
    turns_before_this_round += process_count(roles);
}

static void await_count(uint32_t count)
{
    for (uint32_t now; (now = *turn) < count;)
        syscall(SYS_futex, turn, FUTEX_WAIT, now, NULL, NULL, 0);
}

void await_end_of_round(void)
{
    await_count(turns_before_this_round);
}

bool await_turn(unsigned roles)
{
    uint32_t mine =
        turns_before_this_round + process_count(roles & (scenario.role - 1)) + scenario.self.rank;
    skip_round(roles);
    if (!(roles & scenario.role))
        return false;
    await_count(mine);
    random_state = shared_random(mine);
    return true;
}

void end_turn(void)
{
    if (fflush(scenario.transcript) != 0)
        err(1, "transcript");
    ++*turn;
    syscall(SYS_futex, turn, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void begin_line(const char *event)
{
    fprintf(scenario.transcript, "%s\t%s:%u", event, scenario.self.nspace, scenario.self.rank);
}

uint64_t shared_random(uint64_t topic)
{
    const uint64_t words[] = {scenario.seed, scenario.step, topic};
    return XXH64(words, sizeof words, 0);
}

uint64_t next_random(void)
{
    return shared_random(random_state++);
}

bool one_in(unsigned count)
{
    return next_random() % count == 0;
}

void share_random_sequence(void)
{
    random_state = 0;
}

/* Actions that all the processes concerned carry out at once. */
#include "tests/differential/actions.h"
#include "tests/differential/describe.h"
#include "tests/differential/turns.h"
#include "tests/differential/values.h"
#include "tests/host/must.h"

struct members {
    pmix_proc_t procs[MAX_RANKS];
    size_t count;
    bool include_me;
};

/* Never fewer than two: rank 1 and the last. */
static struct members subset(uint64_t choice)
{
    struct members members = {.count = 0};
    uint32_t size = process_count(PARENT);
    for (pmix_rank_t rank = 0; rank < size; rank++) {
        if (rank != 1 && rank != size - 1 && !(choice >> rank & 1))
            continue;
        members.procs[members.count++] = proc_of(PARENT, rank);
        members.include_me |= rank == scenario.self.rank;
    }
    return members;
}

static struct members whole_jobs(unsigned roles)
{
    struct members members = {.include_me = true};
    for (enum role role = PARENT; role <= CHILD; role *= 2)
        if (roles & role)
            members.procs[members.count++] = proc_of(role, PMIX_RANK_WILDCARD);
    return members;
}

static void record_meeting(const char *event, const struct members *members, pmix_status_t status)
{
    begin_line(event);
    describe_status(status);
    for (size_t i = 0; i < members->count; i++)
        describe_proc(&members->procs[i]);
    fputc('\n', scenario.transcript);
}

void fence(unsigned roles_and_options)
{
    bool collects = roles_and_options & FENCE_COLLECTS;
    struct members members =
        roles_and_options & FENCE_SUBSET ? subset(shared_random(0)) : whole_jobs(roles_and_options);
    pmix_info_t info = info_of(PMIX_COLLECT_DATA, flag_value(collects));
    if (members.include_me)
        record_meeting(collects ? "collect" : "fence", &members,
                       PMIx_Fence(members.procs, members.count, &info, 1));
}

/* A rank on PMIx 6 or 7 cannot read an older server's reply to a construct, on any store. */
static bool has_groups(void)
{
    unsigned rank_major = scenario.rank_release >> 16;
    return rank_major >= 4 && (rank_major < 6 || rank_major <= scenario.server_release >> 16);
}

void construct_group(UNUSED unsigned argument)
{
    struct members members = subset(scenario.seed);
    pmix_info_t info = info_of(PMIX_GROUP_ASSIGN_CONTEXT_ID, flag_value(true));
    pmix_info_t *results = NULL;
    size_t count = 0;
    if (!members.include_me || !has_groups())
        return;
    record_meeting(
        "group", &members,
        PMIx_Group_construct(GROUP_NAME, members.procs, members.count, &info, 1, &results, &count));
    if (results)
        PMIX_INFO_FREE(results, count);
}

static bool lie_on_one_node(const struct members *members)
{
    for (size_t i = 1; i < members->count; i++)
        if (node_of(PARENT, members->procs[i].rank) != node_of(PARENT, members->procs->rank))
            return false;
    return true;
}

void destruct_group(UNUSED unsigned argument)
{
    struct members members = subset(scenario.seed);
    /* 4.2.9 and 5.0 ask their host twice to end a group that lies on one node, and then hang. */
    if (runs_on(0x40203, 0x5ffff) && lie_on_one_node(&members))
        return;
    if (members.include_me && has_groups())
        record_call("ungroup", PMIx_Group_destruct(GROUP_NAME, NULL, 0));
}

void connect_jobs(UNUSED unsigned argument)
{
    struct members members = whole_jobs(PARENT | CHILD);
    record_call("connect", PMIx_Connect(members.procs, members.count, NULL, 0));
}

void disconnect_jobs(UNUSED unsigned argument)
{
    struct members members = whole_jobs(PARENT | CHILD);
    record_call("disconnect", PMIx_Disconnect(members.procs, members.count, NULL, 0));
}

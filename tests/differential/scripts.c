#include "tests/differential/scripts.h"

#include <err.h>
#include <string.h>

#include "tests/differential/actions.h"
#include "tests/differential/survey.h"
#include "tests/differential/turns.h"

enum {
    BOTH = PARENT | CHILD
};

#define EACH(roles, act)                                                                           \
    {                                                                                              \
        roles, act, 0, false, NULL                                                                 \
    }
#define EACH_WITH(act, argument)                                                                   \
    {                                                                                              \
        PARENT, act, argument, false, NULL                                                         \
    }
#define FETCH_BULK(number)                                                                         \
    {                                                                                              \
        PARENT, fetch_bulk, number, true, "fetching all at once"                                   \
    }
#define TOGETHER(roles, act, argument)                                                             \
    {                                                                                              \
        roles, act, argument, true, NULL                                                           \
    }
#define FENCE(roles, options) TOGETHER(roles, fence, (roles) | (options))
#define ASK(roles, survey, about, title)                                                           \
    {                                                                                              \
        roles, survey, about, false, title                                                         \
    }

/* Puts of every type and scope, and every way in which they reach another process. */
static const struct step exchange[] = {
    EACH(PARENT, start),
    ASK(PARENT, survey_node, PARENT, "at the start"),
    EACH(PARENT, put_everything),
    ASK(PARENT, survey_node, PARENT, "before the first commit"),
    EACH(PARENT, commit),
    FENCE(PARENT, 0),
    ASK(PARENT, survey_cluster, PARENT, "after a fence that does not collect"),
    EACH(PARENT, commit_changes),
    ASK(PARENT, survey_cluster, PARENT, "after overwrites"),
    EACH(PARENT, commit_changes),
    ASK(PARENT, survey_refreshing, PARENT, "refreshing"),
    EACH(PARENT, commit_changes),
    FENCE(PARENT, FENCE_SUBSET | FENCE_COLLECTS),
    ASK(PARENT, survey_node, PARENT, "after a collecting fence over a subset"),
    EACH(PARENT, commit_changes),
    FENCE(PARENT, FENCE_COLLECTS),
    EACH(PARENT, put_changes),
    ASK(PARENT, survey_cluster, PARENT, "after a collecting fence and more puts"),

    EACH(PARENT, commit),
    TOGETHER(PARENT, construct_group, 0),
    ASK(PARENT, survey_node, PARENT, "in a group"),
    EACH(PARENT, commit_changes),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_cache, PARENT, "after overwrites in a group"),
    TOGETHER(PARENT, destruct_group, 0),

    EACH(TOOL, start),
    ASK(TOOL, survey_cluster, PARENT, "as a tool"),
    EACH(TOOL, finish),

    EACH(PARENT, spawn),
    EACH(CHILD, start),
    EACH(CHILD, put_everything),
    EACH(CHILD, commit),
    ASK(BOTH, survey_node, CHILD, "after a spawn"),
    TOGETHER(BOTH, connect_jobs, 0),
    ASK(BOTH, survey_cluster, BOTH, "connected"),
    EACH(BOTH, commit_changes),
    EACH(BOTH, put_for_other_job),
    FENCE(BOTH, FENCE_COLLECTS),
    ASK(BOTH, survey_other_job, BOTH, "reading the other job"),
    ASK(BOTH, survey_node, BOTH, "after a collecting fence over two jobs"),
    EACH(BOTH, commit_changes),
    ASK(BOTH, survey_refreshing, BOTH, "refreshing two jobs"),
    TOGETHER(BOTH, disconnect_jobs, 0),
    ASK(BOTH, survey_cache, BOTH, "disconnected"),
    EACH(CHILD, finish),

    EACH(PARENT, store_privately),
    ASK(PARENT, survey_cache, PARENT, "after private stores"),
    EACH(PARENT, commit_changes),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_cluster, PARENT, "after private stores and a collecting fence"),

    ASK(PARENT, survey_refreshing, PARENT, "refreshing over private stores"),

    EACH(PARENT, delete_some),
    ASK(PARENT, survey_cache, PARENT, "before deletions are committed"),
    EACH(PARENT, commit),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_cluster, PARENT, "after deletions"),

    EACH(PARENT, update_ranks),
    ASK(PARENT, survey_node, PARENT, "after an update of the namespace"),
    EACH(PARENT, register_again),
    ASK(PARENT, survey_node, PARENT, "after a second registration"),

    EACH(PARENT, put_rarities),
    EACH(PARENT, put_changes),
    EACH(PARENT, commit),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_node, PARENT, "with huge and qualified values"),
    ASK(PARENT, survey_odd_requests, PARENT, "asking the server for scopes and odd ranks"),
    EACH(PARENT, finish),

    EACH(PARENT, start),
    ASK(PARENT, survey_node, PARENT, "after a second PMIx_Init"),
    EACH(PARENT, finish),
    {0},
};

/* Values that change after they were first read. */
static const struct step updates[] = {
    EACH(PARENT, start),
    EACH(PARENT, store_arrays), /* No request has yet made the server copy job data into hash. */
    ASK(PARENT, survey_host, PARENT, "as the host, after its first updates"),
    EACH(PARENT, put_everything),
    EACH(PARENT, put_qualified),
    EACH(PARENT, commit),
    ASK(PARENT, survey_briefly, PARENT, "before any fence"),
    ASK(PARENT, survey_qualified, PARENT, "with qualified values, before any fence"),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_refreshing_registered_keys, PARENT, "refreshing registered keys"),
    EACH(PARENT, put_qualified),
    EACH(PARENT, put_changes),
    EACH(PARENT, commit),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_briefly, PARENT, "after refreshes and a collecting fence"),
    ASK(PARENT, survey_qualified, PARENT, "after qualified values were overwritten"),
    EACH(PARENT, put_qualified),
    EACH(PARENT, commit),
    ASK(PARENT, survey_refreshing_qualified, PARENT, "refreshing qualified values"),
    EACH(PARENT, put_qualified),
    EACH(PARENT, commit),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_qualified, PARENT, "after qualified values were refreshed and collected"),

    EACH(PARENT, store_lone_keys),
    ASK(PARENT, survey_updates, PARENT, "after the host has stored lone keys"),
    EACH(PARENT, store_arrays),
    ASK(PARENT, survey_updates, PARENT, "after the host has stored arrays"),
    EACH(PARENT, store_lone_keys),
    EACH(PARENT, store_arrays),
    ASK(PARENT, survey_updates, PARENT, "after the host has stored both again"),
    ASK(PARENT, survey_host, PARENT, "as the host, after its updates"),

    EACH(PARENT, finish),

    EACH(PARENT, start),
    ASK(PARENT, survey_updates, PARENT, "after the host's updates and a second PMIx_Init"),
    ASK(PARENT, survey_refreshing_registered_keys, PARENT, "refreshing updated keys"),
    ASK(PARENT, survey_updates, PARENT, "after refreshing updated keys"),
    EACH(PARENT, finish),
    {0},
};

/* A rank ends, and is started again on another node. */
static const struct step move[] = {
    EACH(PARENT, start),
    EACH(PARENT, put_everything),
    EACH_WITH(put_qualified, true),
    EACH(PARENT, commit),
    ASK(PARENT, survey_briefly, PARENT, "before any fence"),
    FENCE(PARENT, FENCE_COLLECTS),
    EACH(PARENT, finish_moving_rank),
    EACH(PARENT, announce_move),
    EACH(PARENT, start_moving_rank),
    EACH(PARENT, put_everything),
    EACH_WITH(put_qualified, true),
    EACH(PARENT, commit),
    ASK(PARENT, survey_briefly, PARENT, "after a move"),
    EACH(PARENT, commit_changes),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_briefly, PARENT, "after a move and a collecting fence"),
    ASK(PARENT, survey_qualified, PARENT, "with qualified values, after a move"),
    EACH(PARENT, commit_changes),
    ASK(PARENT, survey_refreshing, PARENT, "refreshing after a move"),
    ASK(PARENT, survey_host, PARENT, "as the host, after a move"),
    EACH(PARENT, finish),
    {0},
};

/* What the host has registered, as ranks, tools and the host itself see it. */
static const struct step registration[] = {
    EACH(PARENT, start),
    ASK(PARENT, survey_host, PARENT, "as the host"),
    ASK(PARENT, survey_registration, PARENT, "as a rank"),
    EACH(PARENT, put_changes),
    EACH(PARENT, commit),
    FENCE(PARENT, FENCE_COLLECTS),
    EACH(TOOL, start),
    ASK(TOOL, survey_registration, PARENT, "as a tool"),
    EACH(TOOL, finish),
    EACH(PARENT, register_again),
    ASK(PARENT, survey_host, PARENT, "as the host, after a fence and a second registration"),
    ASK(PARENT, survey_registration, PARENT, "as a rank, after a second registration"),
    EACH(PARENT, finish),
    {0},
};

/* The segment grows at step after step, so that max_size decides where it is abandoned. */
static const struct step fallback[] = {
    EACH(PARENT, start),
    EACH(PARENT, put_everything),
    EACH(PARENT, put_qualified),
    EACH_WITH(commit_bulk, 0),
    FETCH_BULK(0),
    ASK(PARENT, survey_briefly, PARENT, "after a direct modex"),
    EACH(PARENT, put_changes),
    EACH_WITH(commit_bulk, 1),
    FENCE(PARENT, FENCE_COLLECTS),
    EACH(PARENT, store_privately),
    ASK(PARENT, survey_briefly, PARENT, "after a collecting fence and private stores"),
    EACH(PARENT, put_qualified),
    EACH_WITH(commit_bulk, 2),
    FETCH_BULK(2),
    EACH(PARENT, store_lone_keys),
    EACH(PARENT, store_arrays),
    EACH(PARENT, put_changes),
    EACH_WITH(commit_bulk, 3),
    FENCE(PARENT, FENCE_COLLECTS),
    FETCH_BULK(3),
    ASK(PARENT, survey_briefly, PARENT, "after the host's updates and a collecting fence"),
    EACH_WITH(commit_bulk, 4),
    FETCH_BULK(4),
    ASK(PARENT, survey_host, PARENT, "as the host"),
    ASK(PARENT, survey_refreshing, PARENT, "refreshing"),
    EACH(PARENT, finish),
    {0},
};

/* Some ranks lack the plugin, and use libpmix's own shared store. */
static const struct step mixed[] = {
    EACH(PARENT, start_and_commit),
    FENCE(PARENT, 0),
    ASK(PARENT, survey_plainly, PARENT, "after a fence that does not collect"),
    EACH(PARENT, commit_same_sizes),
    FENCE(PARENT, FENCE_SUBSET | FENCE_COLLECTS),
    ASK(PARENT, survey_plainly, PARENT, "after a collecting fence over a subset"),
    EACH(PARENT, commit_same_sizes),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_plainly, PARENT, "after a collecting fence"),
    EACH(PARENT, delete_some),
    EACH(PARENT, commit_same_sizes),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_plainly, PARENT, "after overwrites, deletions and a collecting fence"),
    EACH(PARENT, finish),
    {0},
};

const struct step *script_named(const char *name)
{
    static const struct {
        const char *name;
        const struct step *steps;
    } scripts[] = {{"exchange", exchange},         {"updates", updates},   {"move", move},
                   {"registration", registration}, {"fallback", fallback}, {"mixed", mixed}};
    for (size_t i = 0; i < COUNT(scripts); i++)
        if (strcmp(name, scripts[i].name) == 0)
            return scripts[i].steps;
    errx(2, "no script is called %s", name);
}

#include "tests/differential/scripts.h"

#include <err.h>

#include "tests/differential/actions.h"
#include "tests/differential/keys.h"
#include "tests/differential/survey.h"
#include "tests/differential/turns.h"

enum {
    BOTH = PARENT | CHILD
};

#define STEP(...)                                                                                  \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define EACH(who, action) STEP(.roles = (who), .act = (action))
#define EACH_WITH(action, with) STEP(.roles = PARENT, .act = (action), .argument = (with))
#define EACH_HOST(action, with) EACH_IF(NULL, TOOL, action, with)
#define TOGETHER(who, action, with)                                                                \
    STEP(.roles = (who), .act = (action), .argument = (with), .together = true)
#define FENCE(who, options) TOGETHER(who, fence, (who) | (options))
#define FETCH_BULK(number)                                                                         \
    STEP(.roles = PARENT, .act = fetch_bulk, .argument = (number), .together = true,               \
         .title = "fetching all at once")
#define ASK(who, survey, about, when) ASK_IF(NULL, who, survey, about, when)

#define EACH_IF(word, who, action, with)                                                           \
    STEP(.condition = (word), .roles = (who), .act = (action), .argument = (with))
#define ASK_IF(word, who, survey, about, when)                                                     \
    STEP(.condition = (word), .roles = (who), .act = (survey), .argument = (about), .title = (when))
#define COLLECT_IF(word, when)                                                                     \
    STEP(.condition = (word), .roles = PARENT, .act = fence, .argument = PARENT | FENCE_COLLECTS,  \
         .together = true, .title = (when))

/* The tester demands that segments are lost in the step with this title. */
#define OVERFLOWING "overflowing"
#define OVERFLOW_IF(word, who, action, with) ASK_IF(word, who, action, with, OVERFLOWING)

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

/* One kind of store takes the segment past max_size. With "early" the ranks are running by then,
 * and with "late" they start afterwards. */
static const struct step overflow[] = {
    EACH(TOOL, start),
    EACH_IF("early", PARENT, start, 0),
    EACH_IF("early", PARENT, put_some, 0),
    EACH_IF("early", PARENT, commit, 0),
    COLLECT_IF("collected", NULL),
    EACH_IF("fence", PARENT, commit_large, PMIX_REMOTE),
    EACH_IF("direct-modex", PARENT, commit_large, PMIX_REMOTE),
    ASK_IF("early", PARENT, survey_overflowing_keys, PARENT, "before the overflow"),

    OVERFLOW_IF("rank", TOOL, store_large_for_remote_ranks, 0),
    OVERFLOW_IF("job", TOOL, store_large_for_job, 0),
    OVERFLOW_IF("node", TOOL, store_large_for_nodes, 0),
    OVERFLOW_IF("app", TOOL, store_large_for_apps, 0),
    OVERFLOW_IF("registration-again", TOOL, register_large_arrays, 0),
    OVERFLOW_IF("later-job", TOOL, join_with_lone_keys, LARGE_SIZE),
    OVERFLOW_IF("commit", PARENT, commit_large, PMIX_GLOBAL),
    OVERFLOW_IF("qualified", PARENT, commit_large_qualified, 0),
    OVERFLOW_IF("direct-modex", PARENT, survey_some_puts, PARENT),
    COLLECT_IF("fence", OVERFLOWING),

    EACH_IF("late", PARENT, start, 0),
    ASK(PARENT, survey_overflowing_keys, PARENT, "after the overflow"),
    ASK(TOOL, survey_overflowing_keys_on_host, PARENT, "as the host, after the overflow"),
    ASK_IF("early", PARENT, survey_some_puts, PARENT, "asking the server after the overflow"),
    ASK_IF("early", PARENT, survey_refreshing_some_puts, PARENT, "refreshing after the overflow"),
    EACH_IF("early", PARENT, finish, 0),
    EACH_IF("early", PARENT, start, 0),
    ASK_IF("early", PARENT, survey_overflowing_keys, PARENT, "after a second PMIx_Init"),
    EACH(PARENT, finish),
    EACH(TOOL, finish),
    {0},
};

/* Later jobs change the session. With "lone-first", lone keys come before any of their arrays. */
static const struct step session[] = {
    EACH(TOOL, start),
    EACH_IF("lone-first", TOOL, join_with_lone_keys, 12),
    EACH_IF("array-first", TOOL, join_with_array, 12),
    EACH(PARENT, start),
    ASK(PARENT, survey_session, PARENT, "after a job joined before the ranks started"),
    EACH_HOST(join_with_lone_keys, 12),
    ASK(PARENT, survey_session, PARENT, "after a job joined with lone keys"),
    EACH(TOOL, end_later_job),
    EACH(TOOL, join_another_session),
    ASK(PARENT, survey_session, PARENT, "after that job left, and one joined another session"),
    EACH_HOST(join_with_array, 12),
    ASK(PARENT, survey_session, PARENT, "after a job joined with an array"),
    EACH(PARENT, spawn),
    EACH(CHILD, start),
    ASK(PARENT, survey_session, PARENT, "after a spawn"),
    EACH_HOST(join_with_lone_keys, 12),
    ASK(CHILD, survey_session, CHILD, "in the spawned job, after another joined"),
    EACH(CHILD, finish),
    ASK(PARENT, survey_session, PARENT, "in the first job, after another joined"),
    EACH(PARENT, finish),
    EACH(PARENT, start),
    ASK(PARENT, survey_session, PARENT, "after a second PMIx_Init"),
    EACH(PARENT, finish),
    EACH(TOOL, finish),
    {0},
};

/* A real launcher's registration. The tools also reach the host of a node without ranks. */
static const struct step launchers[] = {
    EACH(TOOL, start),
    EACH(PARENT, start),
    ASK(PARENT, survey_maps, PARENT, "as a rank, for what the maps state"),
    ASK(TOOL, survey_maps_on_host, PARENT, "as the host, for what the maps state"),
    ASK(TOOL, survey_host, PARENT, "as the host"),
    ASK(PARENT, survey_registration, PARENT, "as a rank"),
    EACH(PARENT, put_some),
    EACH(PARENT, commit),
    FENCE(PARENT, FENCE_COLLECTS),
    ASK(PARENT, survey_some_puts, PARENT, "after a collecting fence"),
    ASK(TOOL, survey_registration, PARENT, "as a tool"),
    ASK(PARENT, survey_maps, PARENT, "as a rank, after requests to the server"),
    ASK(TOOL, survey_maps_on_host, PARENT, "as the host, after requests to the server"),
    EACH(PARENT, finish),
    EACH(TOOL, finish),
    {0},
};

/* The host asks first, while its hash lacks the other nodes. */
static const struct step names[] = {
    EACH(TOOL, start),
    ASK(TOOL, survey_names_on_host, PARENT, "as the host, by every name"),
    EACH(PARENT, start),
    ASK(PARENT, survey_names, PARENT, "as a rank, by every name"),
    ASK(TOOL, survey_host, PARENT, "as the host"),
    ASK(PARENT, survey_registration, PARENT, "as a rank"),
    EACH(PARENT, finish),
    EACH(TOOL, finish),
    {0},
};

const struct step *chosen_script(void)
{
    static const struct {
        const char *name;
        const struct step *steps;
    } scripts[] = {{"exchange", exchange},   {"updates", updates},
                   {"move", move},           {"registration", registration},
                   {"fallback", fallback},   {"mixed", mixed},
                   {"overflow", overflow},   {"session", session},
                   {"launchers", launchers}, {"names", names}};
    for (size_t i = 0; i < COUNT(scripts); i++)
        if (is_playing(scripts[i].name))
            return scripts[i].steps;
    errx(2, "'%s' names no script", scenario.variant);
}

/* scenario FOLDER SEED NODES RANKS_PER_NODE DEPTH
 * Every rank, spawned rank and tool runs this program, and plays its part of one script. Given the
 * same answers, the transcript in FOLDER is the same in every run. */
#include <string.h>

#include "tests/differential/actions.h"
#include "tests/differential/keys.h"
#include "tests/differential/stage.h"
#include "tests/differential/survey.h"
#include "tests/host/must.h"

enum {
    BOTH = PARENT | CHILD
};

struct step {
    unsigned roles;
    void (*act)(unsigned argument);
    unsigned argument;
    bool together;     /* all act at once, instead of in turns */
    const char *title; /* of a survey, for the report */
};

#define EACH(roles, act)                                                                           \
    {                                                                                              \
        roles, act, 0, false, NULL                                                                 \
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

static const struct step script[] = {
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
    FENCE(BOTH, FENCE_COLLECTS),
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
    ASK(PARENT, survey_recklessly, PARENT, "asking the server for scopes and odd ranks"),
    EACH(PARENT, finish),

    EACH(PARENT, start),
    ASK(PARENT, survey_node, PARENT, "after a second PMIx_Init"),
    EACH(PARENT, finish),
};

static void play(const struct step *step)
{
    /* A first round of turns lets the previous step end; the second orders the transcript. */
    if (step->together && stage_await_turn(step->roles)) {
        stage_end_turn();
        step->act(step->argument);
    }
    if (!stage_await_turn(step->roles))
        return;
    if (step->title)
        fprintf(stage.transcript, "survey\t%s\n", step->title);
    if (!step->together)
        step->act(step->argument);
    stage_end_turn();
}

static void find_my_part(void)
{
    const char *nspace = getenv("PMIX_NAMESPACE");
    stage.role = !nspace ? TOOL : strcmp(nspace, PARENT_NSPACE) == 0 ? PARENT : CHILD;
    pmix_rank_t rank = atoi(must_have(getenv(nspace ? "PMIX_RANK" : "LAUNCH_NODE")));
    PMIX_LOAD_PROCID(&stage.self, stage_nspace_of(stage.role), rank);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "tests/differential/run starts this program");
    stage = (struct stage){.argv = argv,
                           .seed = strtoull(argv[2], NULL, 10),
                           .nodes = atoi(argv[3]),
                           .ranks_per_node = atoi(argv[4]),
                           .depth = atoi(argv[5])};
    find_my_part();
    stage_open(argv[1]);
    keys_init();
    for (; stage.step < COUNT(script); stage.step++)
        play(&script[stage.step]);
    return 0;
}

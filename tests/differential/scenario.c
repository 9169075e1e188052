/* scenario FOLDER VARIANT SEED NODES RANKS_PER_NODE LAYOUT DEPTH RANKS_WITHOUT_PLUGIN
 * VARIANT is a script's name and words that choose among its steps. The last argument has a bit for
 * each rank. Every rank, spawned rank and tool runs this program, and plays its part of one script.
 * Given the same answers, the transcript in FOLDER is the same in every run.
 * Without arguments it names its libpmix, which need not be the one of its headers. A tool that has
 * another than the ranks is given theirs in RANKS_PMIX. */
#include <string.h>
#include <unistd.h>

#include "adapter/release.h"
#include "tests/differential/actions.h"
#include "tests/differential/keys.h"
#include "tests/differential/lock_boundaries.h"
#include "tests/differential/scripts.h"
#include "tests/differential/turns.h"
#include "tests/host/must.h"
#include "tests/host/store_name.h"

enum {
    LONGEST_DELAY_US = 4000
};

static _Atomic bool acts_with_others;
static _Atomic unsigned delays;

/* A delay changes nothing while the processes take turns. */
void at_lock_boundary(void)
{
    if (acts_with_others)
        usleep(shared_random((uint64_t)scenario.self.rank << 32 | ++delays) % LONGEST_DELAY_US);
}

/* On another library than that of its headers, only its mappings tell. */
static const char *store_in_use(void)
{
    if (scenario.own_release == PMIX_NUMERIC_VERSION || maps_a_segment())
        return store_name();
    return maps_file("smdataseg") ? "ds21" : "hash";
}

/* This differs between the runs, so it stays out of the transcript. */
static void record_store(void)
{
    if (scenario.role == TOOL || !is_started())
        return;
    FILE *stores = must_have(fopen("stores", "ae"));
    fprintf(stores, "%s:%u\t%u\t%s\t%u\n", scenario.self.nspace, scenario.self.rank, scenario.step,
            store_in_use(), delays);
    fclose(stores);
}

/* Gives the lines that the step wrote, which must wait for this process's turn. */
static char *act_with_others(const struct step *step)
{
    char *lines;
    size_t size;
    FILE *transcript = scenario.transcript;
    scenario.transcript = must_have(open_memstream(&lines, &size));
    acts_with_others = true;
    step->act(step->argument);
    acts_with_others = false;
    fclose(scenario.transcript);
    scenario.transcript = transcript;
    return lines;
}

static void play(const struct step *step)
{
    /* A first round of turns lets the previous step end; the second orders the transcript. */
    char *lines = NULL;
    if (step->together && await_turn(step->roles)) {
        end_turn();
        await_end_of_round();
        lines = act_with_others(step);
    }
    if (await_turn(step->roles)) {
        fprintf(scenario.transcript, "step\t%u\t%s\n%s", scenario.step, step->title ?: "",
                lines ?: "");
        if (!step->together)
            step->act(step->argument);
        record_store();
        end_turn();
    }
    free(lines);
}

static void find_my_part(uint64_t ranks_without_plugin)
{
    const char *nspace = getenv("PMIX_NAMESPACE");
    scenario.role = !nspace ? TOOL : strcmp(nspace, PARENT_NSPACE) == 0 ? PARENT : CHILD;
    pmix_rank_t rank = atoi(must_have(getenv(nspace ? "PMIX_RANK" : "LAUNCH_NODE")));
    scenario.self = proc_of(scenario.role, rank);
    if (scenario.role == PARENT && (ranks_without_plugin >> rank & 1))
        unsetenv("PMIX_MCA_mca_base_component_path");
}

static unsigned release_in(const char *text)
{
    int number = parse_release(text).number;
    return number / 10000 << 16 | number / 100 % 100 << 8 | number % 100;
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return puts(PMIx_Get_version()) < 0;
    if (argc != 9)
        errx(2, "tests/differential/run starts this program");
    scenario =
        (struct scenario){.folder = argv[1],
                          .variant = argv[2],
                          .server_release = atoi(must_have(getenv("LAUNCH_PMIX_VERSION"))),
                          .rank_release = release_in(getenv("RANKS_PMIX") ?: PMIx_Get_version()),
                          .own_release = release_in(PMIx_Get_version()),
                          .seed = strtoull(argv[3], NULL, 10),
                          .nodes = atoi(argv[4]),
                          .ranks_per_node = atoi(argv[5]),
                          .layout = layout_named(argv[6]),
                          .depth = atoi(argv[7])};
    scenario.first_node = is_playing("login-node");
    const struct step *script = chosen_script();
    find_my_part(strtoull(argv[8], NULL, 10));
    open_shared_files(argv[1]);
    keys_init();

    bool is_catching_up = getenv("LAUNCH_RESTARTED") != NULL;
    for (const struct step *step = script; step->roles; step++, scenario.step++) {
        if (step->condition && !is_playing(step->condition))
            continue;
        if (step->act == announce_move) {
            if (is_moving_rank() && !is_catching_up)
                break;
            is_catching_up = false;
            scenario.rank_has_moved = true;
        }
        if (!is_catching_up)
            play(step);
        for (int round = 0; is_catching_up && round <= step->together; round++)
            skip_round(step->roles);
    }
    return 0;
}

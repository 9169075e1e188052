/* Who takes part in the scenario, whose turn it is, and the transcript that they all write. */
#ifndef TESTS_DIFFERENTIAL_TURNS_H
#define TESTS_DIFFERENTIAL_TURNS_H

#include <pmix.h>
#include <stdio.h>

#include "tests/host/layout.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define PARENT_NSPACE "job"
#define CHILD_NSPACE "job.0.1" /* what the launcher calls node 0's first spawn */
#define GROUP_NAME "group"

enum role {
    PARENT = 1,
    CHILD = 2,
    TOOL = 4 /* one on each node */
};

enum {
    APP_COUNT = 2, /* in each job */
    CHILD_COUNT = 4,
    MAX_RANKS = 32
};

struct scenario {
    const char *folder;
    const char *variant; /* the script's name, and words that choose among its steps */
    unsigned server_release, rank_release, own_release; /* as PMIX_NUMERIC_VERSION has them */
    uint64_t seed;
    uint32_t nodes, ranks_per_node;
    uint32_t first_node; /* Those before it have a server and a tool, but no ranks. */
    enum layout layout;
    unsigned depth; /* 1 to 200, which makes every get at every survey */
    enum role role;
    pmix_proc_t self;
    unsigned step;
    bool rank_has_moved;
    FILE *transcript;
};

extern struct scenario scenario;

/* Whether the servers or the ranks have a release from `first` to `last`, such as 0x50007. */
bool runs_on(unsigned first, unsigned last);

/* Whether that is one of the words of the variant. */
bool is_playing(const char *word);

void open_shared_files(const char *folder);
uint32_t process_count(unsigned roles);
const char *nspace_of(enum role role);
pmix_proc_t proc_of(enum role role, pmix_rank_t rank);
uint32_t node_of(enum role role, pmix_rank_t rank);
uint32_t own_node(void);

/* The rank that some scripts restart on the node of rank 0. */
pmix_rank_t moving_rank(void);

/* Every process calls this for every round of turns, also those that are not among `roles`.
 * True once it is this process's turn, which lasts until end_turn. */
bool await_turn(unsigned roles);
void end_turn(void);
void await_end_of_round(void);

/* For a round that took place before this process was started. */
void skip_round(unsigned roles);

/* Starts a line of the transcript: the event and this process's name. Fields end at tabs. */
void begin_line(const char *event);

/* The same number in every process and every run, for one seed, step and topic. */
uint64_t shared_random(uint64_t topic);

/* A sequence of this process's own, which starts afresh at each turn. */
uint64_t next_random(void);
bool one_in(unsigned count);

/* For the rest of this turn, the sequence is the same in every process. */
void share_random_sequence(void);

#endif

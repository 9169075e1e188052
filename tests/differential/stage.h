/* Who takes part in the scenario, whose turn it is, and the transcript that they all write. */
#ifndef TESTS_DIFFERENTIAL_STAGE_H
#define TESTS_DIFFERENTIAL_STAGE_H

#include <pmix.h>
#include <stdio.h>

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

struct stage {
    char **argv;
    uint64_t seed;
    uint32_t nodes, ranks_per_node;
    unsigned depth; /* 1 to 200, which asks every question at every survey */
    enum role role;
    pmix_proc_t self;
    unsigned step;
    FILE *transcript;
};

extern struct stage stage;

void stage_open(const char *folder);
uint32_t stage_count(unsigned roles);
uint32_t stage_node_of(enum role role, pmix_rank_t rank);
const char *stage_nspace_of(enum role role);

/* Every process calls this for every round of turns, also those that are not among `roles`.
 * True once it is this process's turn, which lasts until stage_end_turn. */
bool stage_await_turn(unsigned roles);
void stage_end_turn(void);

/* Starts a line of the transcript: the event and this process's name. Fields end at tabs. */
void stage_begin_line(const char *event);

/* The same number in every process and every run, for one seed, step and topic. */
uint64_t stage_shared_random(uint64_t topic);

/* A sequence of this process's own, which starts afresh at each turn. */
uint64_t stage_random(void);

/* For the rest of this turn, the sequence is the same in every process. */
void stage_share_sequence(void);

#endif

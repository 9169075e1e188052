/* What a process does between surveys. Each action records what it did, for the judge's model. */
#ifndef TESTS_DIFFERENTIAL_ACTIONS_H
#define TESTS_DIFFERENTIAL_ACTIONS_H

#include <stdbool.h>

#define UNUSED __attribute__((unused))

enum {
    FENCE_COLLECTS = 8, /* added to the roles that take part */
    FENCE_SUBSET = 16
};

/* Each action takes the step's argument, which most ignore. These are in actions.c. */
void start(unsigned);
void start_and_commit(unsigned);
void commit_same_sizes(unsigned);
void finish(unsigned);
void put_everything(unsigned);
void put_changes(unsigned);
void put_qualified(unsigned disjoint);
void put_for_other_job(unsigned);
void put_rarities(unsigned);
void commit(unsigned);
void commit_changes(unsigned);
void commit_bulk(unsigned number);
void delete_some(unsigned);
void store_privately(unsigned);
void spawn(unsigned);

/* These make the host act, and are in host_actions.c. */
void update_ranks(unsigned);
void register_again(unsigned);
void store_lone_keys(unsigned);
void store_arrays(unsigned);

/* The three steps of a move. A new process takes over from the second on. */
void finish_moving_rank(unsigned);
void announce_move(unsigned);
void start_moving_rank(unsigned);

/* These wait for other processes, and are in collectives.c. */
void fence(unsigned roles_and_options);
void construct_group(unsigned);
void destruct_group(unsigned);
void connect_jobs(unsigned);
void disconnect_jobs(unsigned);

bool is_started(void);
bool is_moving_rank(void);

#endif

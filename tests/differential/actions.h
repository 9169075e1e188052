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
void put_some(unsigned);
void commit_large(unsigned scope);
void commit_large_qualified(unsigned);
void delete_some(unsigned);
void store_privately(unsigned);
void spawn(unsigned);

/* These make the host act, and are in host_actions.c. */
void update_ranks(unsigned);
void register_again(unsigned);
void store_lone_keys(unsigned);
void store_arrays(unsigned);

/* So do these, in overflows.c. */
void store_large_for_remote_ranks(unsigned);
void store_large_for_job(unsigned);
void store_large_for_nodes(unsigned);
void store_large_for_apps(unsigned);
void register_large_arrays(unsigned);

/* These make it register and deregister later jobs, and are in sessions.c. `length` is that of the
 * session's new strings. */
void join_with_lone_keys(unsigned length);
void join_with_array(unsigned length);
void join_another_session(unsigned);
void end_later_job(unsigned);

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

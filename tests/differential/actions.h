/* What a process does between surveys. Each action records what it did, for the judge's model. */
#ifndef TESTS_DIFFERENTIAL_ACTIONS_H
#define TESTS_DIFFERENTIAL_ACTIONS_H

enum {
    FENCE_COLLECTS = 8, /* added to the roles that take part */
    FENCE_SUBSET = 16
};

/* Each takes the step's argument, which most ignore. */
void start(unsigned);
void finish(unsigned);
void put_everything(unsigned);
void put_changes(unsigned);
void put_rarities(unsigned);
void commit(unsigned);
void commit_changes(unsigned);
void delete_some(unsigned);
void store_privately(unsigned);
void update_ranks(unsigned);
void register_again(unsigned);
void spawn(unsigned);

/* These wait for other processes. */
void fence(unsigned roles_and_options);
void construct_group(unsigned);
void destruct_group(unsigned);
void connect_jobs(unsigned);
void disconnect_jobs(unsigned);

#endif

/* A rank's side of an exchange in which every byte is checked. */
#ifndef TESTS_FAULTS_EXCHANGE_H
#define TESTS_FAULTS_EXCHANGE_H

#include "tests/host/must.h"

/* The exit status for a wrong answer. An error from PMIx gives 1. */
#define WRONG_ANSWER 3

struct round {
    unsigned number; /* from 1 */
    size_t size;
    bool uneven; /* most ranks put next to nothing */
};

extern pmix_proc_t self;
extern uint32_t job_size;
extern pmix_rank_t first_rank; /* lower ones take no part in fences */

void join_job(void);
void fence(bool collect);
pmix_value_t *get(pmix_rank_t rank, const char *key, const pmix_info_t *directive);

/* Puts and commits the round's own key, and overwrites the key "latest". $SALT varies the bytes. */
void put_round(struct round round);
void check_value(struct round round, pmix_rank_t rank);

/* Checks both keys of the peers. Tells whether a live segment that is mapped here has them. */
bool check_round(struct round round);

#endif

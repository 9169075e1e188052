/* The job under test, and the values that its ranks publish. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JOB_NSPACE "get-latency"

enum {
    MAX_LOCAL_RANKS = 512,
    KEY_NAME_SIZE = 32,
};

enum registration {
    REGISTER_MAPS, /* only the job's sizes, and its node and process maps */
    REGISTER_AS_PRRTE,
    REGISTER_AS_SLURM,
    REGISTRATION_COUNT,
};

extern const char *const registration_names[REGISTRATION_COUNT];

struct job {
    bool simulated; /* or else started by a real launcher */
    bool own_keys;
    bool launch_only;
    bool register_only;
    enum registration registration;
    uint32_t ranks;
    uint32_t local_ranks; /* the simulated node holds the first ones */
    uint32_t keys;
    uint32_t value_size;
    uint32_t readers;
    uint32_t fences;        /* that overwrite, after the first */
    uint32_t overwrite;     /* bytes for each of them, as asked for */
    uint32_t time_limit;    /* seconds for the run */
    uint32_t read_limit;    /* seconds for each pass over the whole job */
    uint32_t program_limit; /* seconds for the user's program after MPI_Init */
};

/* The first eight bytes of a value say what it is. The rest are noise derived from them.
 * `version` counts the overwrites. */
struct stamp {
    uint64_t key : 16, rank : 24, version : 24;
};

uint32_t job_nodes(const struct job *job);
uint32_t job_ranks_on(const struct job *job, uint32_t node);
/* Ranks below this number rewrite all their keys in each overwriting fence. */
uint32_t job_overwriting_ranks(const struct job *job);
void job_key_name(const struct job *job, struct stamp stamp, char name[KEY_NAME_SIZE]);

void value_fill(struct stamp stamp, char *bytes, size_t size);
bool value_matches(struct stamp stamp, const char *bytes, size_t size);

#endif

/* What `shmstore check` finds out. Its texts live as long as the process. */
#ifndef TOOLS_CHECKUP_H
#define TOOLS_CHECKUP_H

#include <stddef.h>

#include "tools/locate.h"

enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_SLURM,
    LAUNCHER_OTHER,
};

struct finding {
    const char *id; /* for scripts */
    const char *cause;
    const char *cure;
};

struct findings {
    size_t count;
    struct finding *items;
};

struct checkup {
    enum launcher launcher;
    const char *libpmix;
    struct location location;
    bool plugin_loads;
    int numa_nodes;
    bool may_place_pages;
    const char *io_uring;

    bool job_ran;
    bool server_offers;
    bool attached;
    bool like_previous_rank;
    unsigned long direct_gets, other_gets;

    struct findings problems;
    struct findings notes; /* these do not fail the check */
};

void findings_add(struct findings *findings, const char *id, const char *cause, const char *cure);
bool findings_have(const struct findings *findings, const char *id);

/* The steps, in order. Nothing more is safe to try if the first returns false. */
bool check_libpmix(struct checkup *checkup);
void check_plugin(struct checkup *checkup);
void check_parameters(struct checkup *checkup);
void check_with_job(struct checkup *checkup);
void check_machine(struct checkup *checkup);

/* Takes the job's output, which it changes, and its wait status. */
void judge_job(struct checkup *checkup, char *transcript, int status);

/* After locate_plugin: whether the environment or a parameter file selects the store. */
bool settings_name_shmstore(void);

void checkup_print(const struct checkup *checkup);
void checkup_print_json(const struct checkup *checkup);

#endif

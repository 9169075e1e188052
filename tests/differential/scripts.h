/* The order in which the processes act. */
#ifndef TESTS_DIFFERENTIAL_SCRIPTS_H
#define TESTS_DIFFERENTIAL_SCRIPTS_H

#include <stdbool.h>

struct step {
    unsigned roles; /* None ends the script. */
    void (*act)(unsigned argument);
    unsigned argument;
    bool together;     /* All act at once, instead of in turns. */
    const char *title; /* The judge's report names a survey by this. */
};

/* Exits if no script has that name. */
const struct step *script_named(const char *name);

#endif

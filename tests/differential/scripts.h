/* The order in which the processes act. */
#ifndef TESTS_DIFFERENTIAL_SCRIPTS_H
#define TESTS_DIFFERENTIAL_SCRIPTS_H

#include <stdbool.h>

struct step {
    unsigned roles; /* None ends the script. */
    void (*act)(unsigned argument);
    unsigned argument;
    bool together;         /* All act at once, instead of in turns. */
    const char *title;     /* The judge's report names a survey by this. */
    const char *condition; /* If set, only a variant with this word has the step. */
};

/* Exits if the variant names no script. */
const struct step *chosen_script(void);

#endif

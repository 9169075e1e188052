/* Which PMIx the programs on a command line will load. A script's programs cannot be seen, nor a
 * library that a program opens by itself, except for Open MPI's own PMIx component. */
#ifndef TOOLS_COMMAND_LINE_H
#define TOOLS_COMMAND_LINE_H

#include <stdbool.h>

struct visible_pmix {
    const char
        *old_program;    /* the last word whose PMIx is old, as library_file.h has it, or NULL */
    const char *libpmix; /* the last shared one, as it was found, or NULL */
    bool old_launcher;   /* that is Open MPI's mpirun */
    bool new_before_old, new_after_old; /* where programs with a later PMIx come */
    bool other_libpmix;                 /* some program has another libpmix than this one has */
    bool ignores_user_folder;           /* some program's libpmix does */
};

/* `words` ends with NULL. None of the programs is run. */
struct visible_pmix command_line_inspect(char *const *words);

/* Returns the real path, allocated, of the first such executable file in `folders`, or NULL. */
char *find_program(const char *name, const char *folders);

#endif

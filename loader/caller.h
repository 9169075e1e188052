/* The libpmix that has called the loader. A process can hold several, under any name. */
#ifndef LOADER_CALLER_H
#define LOADER_CALLER_H

#include <stdbool.h>

#include "adapter/release.h"
#include "loader/component.h"

struct caller {
    const void *base; /* where it is mapped */
    const char *file; /* NULL if it is linked into the program */
    struct release release;
    const char *sysconfdir; /* or NULL */
    void *gds_framework;
    char **gds_selection; /* where it keeps the parameter gds */
    void *register_variable;
    int (*find_components)(const char *folder, void *framework, bool all, bool open_plugins);
};

/* `address` is any in its code. Returns false for a libpmix that is older than 3.2 or that does
 * not export its functions, such as libpmix.a. */
bool identify_caller(const void *address, struct caller *caller);

/* This works before libpmix has opened its stores. Gives zero for one that does not say. */
int release_of_caller(const void *address);

/* Makes sure that a side's symbols will be found in this libpmix, and in no other. */
bool expose_caller(const struct caller *caller);

void register_string(const struct caller *caller, const struct mca_component *component,
                     const char *name, const char *help, char **storage);

/* The version of its gds interface, which PMIx 7 demands of a plugin. */
struct mca_version gds_interface(const struct caller *caller);

/* Replaces the parameter gds. libpmix then leaves out the stores that `list` does not name. */
void select_stores(const struct caller *caller, const char *list);

/* Has libpmix open hash, which the parameter gds has left out. */
void add_hash(const struct caller *caller);

#endif

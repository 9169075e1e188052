/* The gds components that this node's libpmix can use. */
#ifndef BENCH_STORES_H
#define BENCH_STORES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define SHMSTORE "shmstore"
#define SHMSTORE_NO_DIRECT "shmstore-nodirect"

enum {
    MAX_STORES = 16,
    STORE_NAME_SIZE = 32,
};

struct stores {
    size_t count;
    char names[MAX_STORES][STORE_NAME_SIZE];
    char plugin[PATH_MAX]; /* shmstore's file; empty if there is none */
};

/* Asks a short-lived server. If libpmix does not find shmstore, but it is installed beside this
 * program, adds its folder to the environment. Returns false with the reason in the run's state. */
bool stores_discover(struct stores *stores);
bool stores_contain(const struct stores *stores, const char *name);
void stores_add(struct stores *stores, const char *name);

/* Sets the environment for a server that is to use this store, and notes it in the run's state. */
void store_select(const char *name);
/* In a server's upcall: the component that it has agreed on with the job's ranks. */
const char *store_of_clients(void);
/* Fails the run unless `store` is the selected one. No figure may go under the wrong name. */
void store_confirm(const char *store);

#endif

/* Every key that the scenario publishes or asks for. */
#ifndef TESTS_DIFFERENTIAL_KEYS_H
#define TESTS_DIFFERENTIAL_KEYS_H

#include <pmix.h>

enum key_kind {
    KEY_TYPED = 1,    /* one for each type of value; every rank publishes it globally */
    KEY_CHANGING = 2, /* now and then gets a new value of any type */
    KEY_HOST = 4,     /* registered by the host, derived by libpmix, or reserved and absent */
    KEY_OTHER = 8,    /* put at one particular step, or never */
    KEY_ANY = 15,
    KEY_WITH_QUALIFIERS = 16, /* also a KEY_OTHER */
    KEY_UPDATED = 32,         /* a KEY_HOST that the host stores again */
    KEY_OF_NEW_NODE = 64,     /* one of those, which it gives to a node that it adds */
    KEY_OF_SESSION = 128,
    KEY_FROM_MAPS = 256,    /* a node's key that libpmix derives from the maps */
    KEY_OVERFLOWING = 512,  /* the host may give it a large value, or a new one along with that */
    KEY_OF_SOME_PUTS = 1024 /* put_some writes it */
};

#define KEY_OF_ONE_RANK "one rank's"
#define KEY_HUGE "huge"
#define KEY_TOPOLOGY "topology"
#define KEY_QUALIFIED "qualified"
#define KEY_FOR_OTHER_JOB "for the other job"
#define KEY_PRIVATE "private"
#define KEY_ADDED "host.added"
#define KEY_OF_LATER_JOB "host.later"

struct key {
    const char *name; /* NULL asks for all keys */
    unsigned kind;
    pmix_scope_t scope; /* PMIX_SCOPE_UNDEF: another one at each put */
    bool implies_node;  /* libpmix looks up the rank's node first */
    bool is_made_up;    /* by some libpmix, which then asks no store */
    size_t type;        /* of a typed key: see value_make */
};

enum {
    BULK_SIZE = 12000,
    LARGE_SIZE = 150000 /* Two such values exceed the max_size of the overflow script. */
};

extern const char *const bulk_keys[];
extern struct key keys[];
extern size_t key_count;

void keys_init(void);

#endif

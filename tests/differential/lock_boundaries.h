#ifndef TESTS_DIFFERENTIAL_LOCK_BOUNDARIES_H
#define TESTS_DIFFERENTIAL_LOCK_BOUNDARIES_H

/* A program that runs with lock_boundaries.so defines this, and is linked with -rdynamic. It is
 * called on any thread, and must not call PMIx. */
__attribute__((visibility("default"))) void at_lock_boundary(void);

#endif

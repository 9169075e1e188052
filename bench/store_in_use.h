#ifndef BENCH_STORE_IN_USE_H
#define BENCH_STORE_IN_USE_H

/* In a client: the component that it has agreed on with its server. */
const char *store_in_use(void);

#endif

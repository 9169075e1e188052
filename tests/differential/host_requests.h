/* Has the host write in its server, and records each value for the judge's model. Every process of
 * a step asks for the same, so that every node's server hears of it. */
#ifndef TESTS_DIFFERENTIAL_HOST_REQUESTS_H
#define TESTS_DIFFERENTIAL_HOST_REQUESTS_H

#include "tests/differential/values.h"

#define NODE_ID(id) info_of(PMIX_NODEID, number_value(id))
#define NODE_NAME(name) info_of(PMIX_HOSTNAME, (pmix_value_t){PMIX_STRING, .data.string = (name)})
#define RANK_INFO(which) info_of(PMIX_RANK, (pmix_value_t){PMIX_PROC_RANK, .data.rank = (which)})

/* These two record a value that the host is about to be given. `member` is such as "node:1",
 * "app:0" or "session" for an array. It is "lone" for a key that is stored by itself, and
 * "session keys" for one that a later job is registered with. */
pmix_info_t host_value(pmix_rank_t rank, const char *key, pmix_scope_t scope, pmix_value_t value);
pmix_info_t member_value(const char *member, const char *key, pmix_value_t value);

/* Makes a request of tests/host/requests.h, and forgets the values. */
void tell_host(pmix_info_t directives[], size_t count);
void store_on_host(pmix_rank_t rank, pmix_info_t info);

/* Records the jobs that this node has registered since a process last did so. */
void record_registrations(void);

#endif

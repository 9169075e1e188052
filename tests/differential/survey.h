/* A survey asks for a seeded sample of processes x keys x qualifiers, and records the answers.
 * `roles` says whose namespaces it asks about. */
#ifndef TESTS_DIFFERENTIAL_SURVEY_H
#define TESTS_DIFFERENTIAL_SURVEY_H

/* Gets that the process answers alone, so they change nothing. */
void survey_cache(unsigned roles);

/* Those, and then gets that may ask the local server. */
void survey_node(unsigned roles);

/* Those, and then gets that may ask other nodes. Every rank must have committed by now. */
void survey_cluster(unsigned roles);

/* Gets that demand the newest value. */
void survey_refreshing(unsigned roles);

/* Gets that make libpmix file the server's reply under the wrong rank or scope. They come last. */
void survey_recklessly(unsigned roles);

#endif

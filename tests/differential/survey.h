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
void survey_odd_requests(unsigned roles);

/* A few of each of the usual gets, for jobs of many ranks. */
void survey_briefly(unsigned roles);

/* Plain gets of single puts and ranks' keys, which libpmix's own shared stores can answer too. */
void survey_plainly(unsigned roles);

void survey_refreshing_registered_keys(unsigned roles);
void survey_qualified(unsigned roles);
void survey_refreshing_qualified(unsigned roles);

/* Gets of the keys that the host stores again, in every realm. */
void survey_updates(unsigned roles);

/* Gets of what the host has registered and libpmix has derived, and the two PMIx_Resolve calls. */
void survey_registration(unsigned roles);

/* The same, and some puts, as the host sees them in its server. */
void survey_host(unsigned roles);

/* These leave nothing out. First, optional gets of all that the overflow script writes. */
void survey_overflowing_keys(unsigned roles);
void survey_overflowing_keys_on_host(unsigned roles);

/* Gets of the keys of put_some, which may ask other nodes. */
void survey_some_puts(unsigned roles);
void survey_refreshing_some_puts(unsigned roles);

/* Gets of each node's peers, leader and size. */
void survey_maps(unsigned roles);
void survey_maps_on_host(unsigned roles);

/* Gets of one node's keys by each name that it can have, and by its id. */
void survey_names(unsigned roles);
void survey_names_on_host(unsigned roles);

/* Gets of the session's keys, by the caller and by its host. */
void survey_session(unsigned roles);

/* Gets of every rank's value from put_for_other_job. The tester demands that they are direct. */
void survey_other_job(unsigned roles);

/* A blocking get of every rank's value from commit_bulk. All ranks can do this at once. */
void fetch_bulk(unsigned number);

#endif

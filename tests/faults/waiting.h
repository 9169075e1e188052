/* Steps of a rank in which several gets wait for the server at once. */
#ifndef TESTS_FAULTS_WAITING_H
#define TESTS_FAULTS_WAITING_H

/* Commits a few values, which no fence collects. */
void put_numbers(const char *unused);

/* These read those of every rank. */
void wait_in_threads(const char *how_many);
void wait_in_callbacks(const char *unused);

/* In rank 0, one thread waits for a value that is put only after another thread's get has ended. */
void overtake_waiting_thread(const char *unused);

#endif

/* The simulated launcher: a real PMIx server with real clients, on one node of the run's job. */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

#include <pmix_server.h>

/* Starts a server that keeps its files in `folder`, and calls `upcalls`. */
void host_start_server(const char *folder, pmix_server_module_t *upcalls);
void host_register_job(const char *folder);
/* Each local rank runs `command`. */
void host_start_ranks(char *const *command);
/* Returns when all have ended. If one fails, this process ends too. */
void host_await_ranks(void);

/* Takes the last three steps, with this program as the ranks, and stops the server. */
void host_run_ranks(const char *folder);

/* The fence upcall. It adds the other nodes' values to a fence that collects data. */
pmix_status_t host_complete_fence(const pmix_proc_t procs[], size_t proc_count,
                                  const pmix_info_t info[], size_t info_count, char *local,
                                  size_t local_size, pmix_modex_cbfunc_t done, void *done_data);

/* A clock that stands still while the host plays the other nodes. */
double host_net_seconds(void);

#endif

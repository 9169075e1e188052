/* Builds the lists of PMIx_Info_list_start that a job is registered with. */
#ifndef TESTS_HOST_INFO_LIST_H
#define TESTS_HOST_INFO_LIST_H

#include "tests/host/job.h"

#define NODE_ALIAS "alias%u"

void add_flag(void *list, const char *key, bool flag);
void add_int(void *list, const char *key, int number);
void add_u16(void *list, const char *key, uint16_t number);
void add_u32(void *list, const char *key, uint32_t number);
void add_u64(void *list, const char *key, uint64_t number);
void add_rank(void *list, const char *key, pmix_rank_t rank);
__attribute__((format(printf, 3, 4))) void add_text(void *list, const char *key, const char *format,
                                                    ...);

/* Both release the list that they turn into an array. */
void add_list(void *list, const char *key, void *inner);
pmix_data_array_t finish_list(void *list);

/* PMIX_NODE_MAP and PMIX_PROC_MAP, as values of the type PMIX_REGEX or PMIX_STRING. */
/* The node map as text, for the caller to free. */
char *list_nodes(const struct job *job);

void add_maps(void *list, const struct job *job, pmix_data_type_t type);

/* "0,1;2,3": the ranks of the nodes from `first` up to `end`. The caller frees it. */
char *list_ranks(const struct job *job, uint32_t first, uint32_t end);

#endif

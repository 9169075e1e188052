/* What the files of a registration share. A step that returns false ends it, and hash then takes
 * the whole registration. */
#ifndef SERVER_GLUE_REGISTRATION_STEPS_H
#define SERVER_GLUE_REGISTRATION_STEPS_H

#include "server_glue/columns.h"

struct mapped_node {
    char *hostname; /* as the map has it */
    char *peers;    /* like "0,1,2", or empty */
    uint32_t size;
    uint32_t row;
    uint32_t id; /* that the maps give it, or NO_ID */
    bool is_new; /* nothing before the maps had that name for it */
};

/* By row. A node is either in the segment, with at most one array, or left to hash. */
struct node_source {
    const pmix_info_t *array;
    bool is_in_hash;
};

struct registration {
    struct job *job;
    pmix_info_t *info;
    size_t count;
    const char *obstacle; /* what makes the input unusual */

    const pmix_value_t *node_map, *process_map;
    bool has_job_size, has_node_count, has_max_procs, has_rank_data;
    size_t job_array_values;
    uint32_t ranks;

    char *hostnames, *peer_lists; /* cut up for `nodes` */
    char *node_list;              /* of those with ranks */
    struct mapped_node *nodes;
    uint32_t node_count, nodes_with_ranks, mapped_ranks;
    uint32_t own_node;     /* its place in the maps, or NO_ID if the job runs elsewhere */
    uint32_t own_id;       /* as a lone key gives it, or NO_ID */
    const char *own_peers; /* as the host gives them besides the maps, or NULL */
    size_t node_arrays;
    struct node_source *sources;

    struct columns *columns;
    pmix_info_t *for_hash; /* shallow copies */
    size_t for_hash_count, for_hash_capacity;
    pmix_data_array_t *job_arrays; /* one for each value that hash is given out of a job's array */
    size_t job_array_count;
};

/* For `return unusual(...)`, where the registration has to go through hash. */
static inline bool unusual(struct registration *registration, const char *obstacle)
{
    registration->obstacle = obstacle;
    return false;
}

static inline bool has_maps(const struct registration *registration)
{
    return registration->node_count != 0;
}

/* hash is given these once all steps have passed. */
bool pass_to_hash(struct registration *registration, const pmix_info_t *info);

bool read_maps(struct registration *registration);

/* Sets own_node, once the nodes' arrays and lone keys have been taken. */
bool find_own_place(struct registration *registration);

bool take_rank_array(struct registration *registration, const pmix_info_t *array);
bool derive_rank_data(struct registration *registration);

bool take_node_array(struct registration *registration, const pmix_info_t *array);
void note_own_ranks(struct registration *registration, const pmix_info_t *info);

/* For a lone key of a node. */
bool add_own_node(struct registration *registration);

/* The first is for the nodes in the segment, and needs the columns. The second is for the others.
 */
bool derive_node_data(struct registration *registration);
pmix_status_t store_derived_node_data(const struct registration *registration);

#endif

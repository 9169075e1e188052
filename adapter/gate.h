/* The only way from a segment into hash, in a server and in a rank. Its rule is that hash neither
 * reads nor writes a unit before that unit has been copied. A unit is a rank's job data, a rank's
 * puts, a node, an app, the session, or the job's own values.
 *
 * A server copies job data once. From then on every change goes to hash, and is published from
 * there. Puts go straight into the segment, and a rank's segment changes without its knowledge, so
 * those are copied anew each time: only the key, if the fetch names one.
 *
 * The functions need hash's lock, and return false for lack of memory. */
#ifndef ADAPTER_GATE_H
#define ADAPTER_GATE_H

#include "adapter/hash.h"
#include "adapter/schema.h"

struct gate {
    const char *nspace;

    /* NULL in a server. In a rank it says whether the rank has a value of its own for the key,
     * which then takes the place of the segment's. *value is NULL if only hash knows that value. */
    bool (*has_own_value)(const struct gate *gate, pmix_rank_t rank, struct ds_name key,
                          const pmix_value_t **value);

    /* In a server, hash has all ranks and nodes from these numbers on, and those whose bit is set.
     */
    uint32_t ranks, nodes;
    uint8_t *copied;

    uint32_t revision_of_all_nodes; /* when they were last copied, plus one */
};

/* For a server that has put these ranks and nodes into the segment only. */
bool gate_defer(struct gate *gate, uint32_t ranks, uint32_t nodes);

/* For one of those nodes that hash is given by other means. */
void gate_mark_node(struct gate *gate, uint32_t row);

/* Whether hash is known to have that row of the segment, and its latest values. */
bool gate_has_copied(const struct gate *gate, enum table table, uint32_t row);

bool gate_before_fetch(struct gate *gate, struct ds_segment segment, const struct fetch *request);

/* For a value that hash is about to take as job data. NULL stands for a deletion. */
bool gate_before_store(struct gate *gate, struct ds_segment segment, pmix_rank_t rank,
                       const char *key, const pmix_value_t *value);

/* These are for readers and writers that do not say what they touch. */
bool gate_copy_job_data(struct gate *gate, struct ds_segment segment);
bool gate_copy_nodes(struct gate *gate, struct ds_segment segment);
bool gate_copy_rank_data(struct gate *gate, struct ds_segment segment, pmix_rank_t rank);

/* Files a rank's puts under that scope, or with PMIX_RANK_UNDEF those of all ranks. */
bool gate_copy_puts(struct gate *gate, struct ds_segment segment, pmix_rank_t rank,
                    pmix_scope_t scope);

#endif

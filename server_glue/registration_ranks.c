/* A registration's ranks: what the host gives for each, and what hash would derive from the maps.
 */
#include "adapter/libpmix.h"

#include <sys/param.h>

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "server_glue/nodes.h"
#include "server_glue/registration_steps.h"

bool take_rank_array(struct registration *registration, const pmix_info_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(&array->value, &count);
    if (count == 0 || !HAS_KEY(infos, PMIX_RANK) || infos->value.type != PMIX_PROC_RANK ||
        infos->value.data.rank >= registration->ranks)
        return unusual(registration, "a rank's data that does not start with a rank of the job");
    pmix_rank_t rank = infos->value.data.rank;
    bool has_app = false, is_exact = true;
    for (size_t i = 1; i < count; i++) {
        if (infos[i].value.type == PMIX_DATA_ARRAY && key_kind(infos[i].key) & KIND_CONTAINER)
            return unusual(registration, "arrays within a rank's data");
        has_app |= HAS_KEY(&infos[i], PMIX_APPNUM);
        is_exact &= encodes_exactly(&infos[i].value);
        columns_put(registration->columns, rank, i, infos[i].key, &infos[i].value);
    }
    if (!has_app)
        columns_put(registration->columns, rank, 0, PMIX_APPNUM,
                    &(pmix_value_t){PMIX_UINT32, .data.uint32 = 0});
    /* hash keeps what the segment would round, and it takes the server's own app from the rank that
     * has the server's number. */
    if (!is_exact || rank == pmix_globals.myid.rank)
        return pass_to_hash(registration, array);
    return true;
}

bool derive_rank_data(struct registration *registration)
{
    uint8_t *seen = calloc(howmany(registration->ranks, NBBY), 1);
    bool ok = seen != NULL;
    for (uint32_t id = 0; ok && id < registration->node_count; id++) {
        const struct mapped_node *node = &registration->nodes[id];
        struct hostname room;
        const char *hostname = HASH_SHORTENS_HOSTNAMES
                                   ? resolve_hostname(registration->job, node->hostname, &room)
                                   : node->hostname;
        char *next = node->peers;
        for (uint32_t place = 0; place < node->size; place++, next++) {
            const char *start = next;
            unsigned long rank = strtoul(start, &next, 10);
            ok = next != start && rank < registration->ranks && !isset(seen, rank) &&
                 *next == (place + 1 < node->size ? ',' : '\0');
            if (!ok)
                break;
            setbit(seen, rank);
            columns_put(registration->columns, rank, 0, PMIX_HOSTNAME,
                        &(pmix_value_t){PMIX_STRING, .data.string = (char *)hostname});
            if (registration->has_rank_data && !DERIVED_KEYS_YIELD)
                continue;
            const pmix_value_t local_rank = {PMIX_UINT16, .data.uint16 = place};
            columns_put(registration->columns, rank, 1, PMIX_NODEID,
                        &(pmix_value_t){PMIX_UINT32, .data.uint32 = id});
            columns_put(registration->columns, rank, 2, PMIX_LOCAL_RANK, &local_rank);
            columns_put(registration->columns, rank, 3, PMIX_NODE_RANK, &local_rank);
        }
    }
    free(seen);
    if (!ok)
        return unusual(registration, "a process map with ranks that repeat or lie outside the job");
    return true;
}

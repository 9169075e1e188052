#include "client_glue/attachment.h"

#include <inttypes.h>
#include <sched.h>

#include "adapter/schema.h"
#include "adapter/selection.h"
#include "dstore/handover.h"

/* The first rank waits while the server publishes the job's data. */
#define PATIENCE_MS 20000

struct attachment attachment = {.reader.mailbox = -1};

static bool parse_address(const char *text, char socket[DS_SOCKET_NAME_SIZE], uint64_t *token)
{
    size_t length = strcspn(text, ":");
    if (length >= DS_SOCKET_NAME_SIZE || text[length] != ':')
        return false;
    memcpy(socket, text, length);
    socket[length] = '\0';
    char *end;
    *token = strtoull(text + length + 1, &end, 16);
    return *end == '\0';
}

bool attach(struct ds_error *error)
{
    /* libpmix reads these too, but only after it has started its stores. */
    const char *nspace = getenv("PMIX_NAMESPACE"), *rank = getenv("PMIX_RANK");
    if (nspace == NULL || rank == NULL)
        return ds_fail(error, "no server has started this process");
    PMIX_LOAD_PROCID(&attachment.self, nspace, (pmix_rank_t)strtoul(rank, NULL, 10));
    attachment.nspace_size = strlen(attachment.self.nspace) + 1;
    attachment.node_row = UINT32_MAX;

    const char *address = offered_address();
    char socket[DS_SOCKET_NAME_SIZE];
    uint64_t token;
    if (address == NULL)
        return ds_fail(error, "the server does not run shmstore (set PMIX_MCA_gds=shmstore for the "
                              "server too; under Slurm, with PMIxEnv in mpi.conf)");
    if (!parse_address(address, socket, &token))
        return ds_fail(error, SCHEMA_ADDRESS_VARIABLE " is not as the server set it");

    struct ds_request request = {.operation = DS_ATTACH,
                                 .dialect = SCHEMA_DIALECT,
                                 .rank = attachment.self.rank,
                                 .cpu = sched_getcpu()};
    memcpy(request.nspace, attachment.self.nspace, sizeof(request.nspace));
    struct ds_reply reply;
    int mailbox;
    if (!ds_handover_ask(socket, &request, PATIENCE_MS, &reply, &mailbox, NULL, error))
        return false;
    if (mailbox < 0)
        return ds_fail(error, "%s",
                       *reply.text ? reply.text : "no file descriptor is free for the segment");
    attachment.misses_in_doubt = attachment.realm_misses_in_doubt = false;
    return ds_reader_open(&attachment.reader, mailbox, token, error);
}

void detach(void)
{
    attachment.direct = false;
    ds_reader_close(&attachment.reader);
}

bool hold_segment(struct held_segment *held)
{
    held->mapping = NULL;
    held->live = false;
    if (atomic_load(&attachment.reader.current) == NULL)
        return true;
    struct ds_thread *self = ds_epoch_enter();
    if (self == NULL)
        return false;
    held->mapping = ds_reader_follow(&attachment.reader, &held->error);
    held->live = held->mapping != NULL;
    if (!held->live)
        held->mapping = atomic_load(&attachment.reader.current);
    if (held->mapping != NULL)
        ds_mapping_hold(held->mapping);
    ds_epoch_leave(self);
    return true;
}

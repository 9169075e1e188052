#include "client_glue/attachment.h"

#include <inttypes.h>
#include <sched.h>

#include "adapter/names.h"
#include "adapter/schema.h"
#include "adapter/selection.h"
#include "client_glue/server_socket.h"

enum {
    ATTACH_TIMEOUT_MS = 20000,   /* the first rank may wait while the server publishes the job */
    OTHER_JOB_TIMEOUT_MS = 3000, /* even an optional get waits for this, under hash's lock */
    REPORT_TIMEOUT_MS = 1000,
};

struct attachment own_attachment = {.reader.mailbox = -1};
pid_t attached_pid;

static struct ds_request request_for(const struct attachment *attachment,
                                     enum ds_operation operation)
{
    struct ds_request request = {
        .operation = operation, .rank = attachment->self.rank, .cpu = sched_getcpu()};
    memcpy(request.nspace, attachment->self.nspace, sizeof(request.nspace));
    return request;
}

bool report_fallback(const struct ds_error *error)
{
    struct ds_request request = request_for(&own_attachment, DS_REPORT);
    struct ds_reply reply;
    struct ds_error unreported;
    int none;
    request.error.cause = error->cause;
    snprintf(request.error.text, sizeof(request.error.text), "%s", error->text);
    bool told = ask_server(&request, REPORT_TIMEOUT_MS, &reply, &none, &unreported);
    ds_close(&none);
    return told;
}

static bool has_own_value(const struct gate *gate, pmix_rank_t rank, struct ds_name key,
                          const pmix_value_t **value)
{
    const struct attachment *attachment =
        (const void *)((const char *)gate - offsetof(struct attachment, gate));
    const struct owner_entry *entry = other_owner(&attachment->ownership, rank, key);
    *value = entry != NULL && entry->owner == OWNER_RANK ? &entry->value : NULL;
    return entry != NULL;
}

void name_attachment(struct attachment *attachment, const char *nspace, pmix_rank_t rank)
{
    load_proc(&attachment->self, nspace, rank);
    attachment->nspace_size = strlen(attachment->self.nspace) + 1;
    attachment->node_row = NO_ID;
    attachment->has_job_info = false;
    attachment->gate = (struct gate){attachment->self.nspace, .has_own_value = has_own_value};
    attachment->unread_reply = PMIX_RANK_INVALID;
}

bool attach_own(struct ds_error *error)
{
    /* libpmix reads these too, but only after it has started its stores. */
    const char *nspace = getenv("PMIX_NAMESPACE"), *rank = getenv("PMIX_RANK"),
               *address = offered_address();
    if (nspace == NULL || rank == NULL || address == NULL || !set_server_address(address))
        return ds_fail(error, DS_CAUSE_SYSTEM, "its environment is not as the server set it");
    name_attachment(&own_attachment, nspace, (pmix_rank_t)strtoul(rank, NULL, 10));
    attached_pid = getpid();

    struct ds_request request = request_for(&own_attachment, DS_ATTACH);
    struct ds_reply reply;
    int mailbox;
    if (ask_server(&request, ATTACH_TIMEOUT_MS, &reply, &mailbox, error)) {
        if (mailbox < 0)
            return ds_fail(error, DS_CAUSE_SYSTEM, "%s",
                           *reply.text != '\0' ? reply.text
                                               : "the server has no rank of this user");
        if (ds_reader_open(&own_attachment.reader, mailbox, offered_token(), error))
            return true;
    }
    report_fallback(error);
    return false;
}

void detach(struct attachment *attachment)
{
    attachment->direct = false;
    ds_reader_close(&attachment->reader);
    clear_ownership(&attachment->ownership);
    attachment->rank_count = 0;
    free(attachment->ranks_read);
    attachment->ranks_read = NULL;
}

bool attach_other(struct attachment *attachment)
{
    struct ds_request request = request_for(attachment, DS_ATTACH_OTHER);
    struct ds_reply reply;
    struct ds_error unreported;
    int mailbox;
    return ask_server(&request, OTHER_JOB_TIMEOUT_MS, &reply, &mailbox, &unreported) &&
           mailbox >= 0 &&
           ds_reader_open(&attachment->reader, mailbox, offered_token(), &unreported);
}

bool hold_segment(struct attachment *attachment, struct held_segment *held)
{
    held->mapping = NULL;
    held->live = false;
    if (atomic_load(&attachment->reader.current) == NULL)
        return true;
    struct ds_thread *self = ds_epoch_enter();
    if (self == NULL)
        return false;
    held->mapping = ds_reader_follow(&attachment->reader, &held->error);
    held->live = held->mapping != NULL;
    if (!held->live)
        held->mapping = atomic_load(&attachment->reader.current);
    if (held->mapping != NULL)
        ds_mapping_hold(held->mapping);
    ds_epoch_leave(self);
    return true;
}

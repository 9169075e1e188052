#include "adapter/peer_choice.h"

#include "adapter/hash.h"
#include "dstore/descriptor.h"

#include "src/server/pmix_server_ops.h"

/* A later peer can have the same address and the same descriptor, but not the same socket. */
struct note {
    struct note *next;
    int fd;
    struct ds_file_id socket;
    struct peer_choice choice;
};

static struct note *notes;

static void remove_note(struct note **link)
{
    struct note *note = *link;
    *link = note->next;
    free(note);
}

/* Returns the link to the peer's note, or to NULL. It drops the note of a connection that failed.
 */
static struct note **link_to_note(const pmix_peer_t *peer)
{
    struct note **link = &notes;
    while (*link != NULL && (*link)->fd != peer->sd)
        link = &(*link)->next;
    if (*link == NULL || ds_file_is(peer->sd, (*link)->socket))
        return link;
    remove_note(link);
    while (*link != NULL)
        link = &(*link)->next;
    return link;
}

/* libpmix lists a peer before it assigns a store, and starts to read from it afterwards.
 * From 5.0.11 on it waits for the host in between, so that earlier peers can be in that state too.
 */
static const pmix_peer_t *connecting_peer(void)
{
    for (int i = 0; i < pmix_server_globals.clients.size; i++) {
        const pmix_peer_t *peer = pmix_pointer_array_get_item(&pmix_server_globals.clients, i);
        if (peer != NULL && peer->sd >= 0 && !peer->recv_ev_active && !peer->finalized &&
            !PMIX_PEER_IS_TOOL(peer) && *link_to_note(peer) == NULL)
            return peer;
    }
    return NULL;
}

void note_peer_choice(pmix_info_t info[], size_t count)
{
    const pmix_peer_t *peer = connecting_peer();
    struct ds_file_id socket;
    struct note *note =
        peer != NULL && ds_file_identify(peer->sd, &socket) ? malloc(sizeof(*note)) : NULL;
    if (note == NULL)
        return;
    *note =
        (struct note){notes, peer->sd, socket, .choice.shmstore = asks_for_shmstore(info, count)};
    if (!note->choice.shmstore)
        note->choice.builtin = builtin_store_for(info, count);
    notes = note;
}

struct peer_choice take_peer_choice(const pmix_peer_t *peer)
{
    struct peer_choice choice = {0};
    struct note **link = link_to_note(peer);
    if (*link != NULL) {
        choice = (*link)->choice;
        remove_note(link);
    }
    return choice;
}

void forget_peer_choices(void)
{
    while (notes != NULL)
        remove_note(&notes);
}

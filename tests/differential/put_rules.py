"""The rules for a get of one rank's value, or of the job's. Each gives the answers that it allows
in place of hash's, and none where it does not apply."""

from history import Origin
from question import Question
from transcript import MISS, Store, wildcard_of

# Of the keys that the scenario stores privately, those that the host registers for each rank.
REGISTERED_RANK_KEYS = ("host.rank", "pmix.locstr")

UPDATES = (Origin.UPDATE, Origin.SIDE_UPDATE)


def updated_by_host(q: Question) -> set[str]:
    """hash shows a running rank nothing that the host registers later."""
    owner = q.get.owner
    if q.expected in q.private_values(owner):
        return set()
    first = max(q.version_on_node(owner), q.history.newest(q.expected) + 1)
    return q.history.values_from(first, *UPDATES)


def put_on_node(q: Question) -> set[str]:
    # Before 4.2, a get with a scope ends with what is at hand, whatever its server has said.
    takes_what_is_at_hand = q.get.is_optional or (q.model.rank_series < 4.2 and q.get.has("scope"))
    if q.expected != MISS or not takes_what_is_at_hand:
        return set()
    return q.current_values(q.get.owner, Origin.PUT)


def put_in_unreadable_reply(q: Question) -> set[str]:
    """A server packs the reply of a direct modex in its own format, which is newer than 4.0's."""
    get = q.get
    if (q.model.rank_series > 4 or get.is_optional or get.has("immediate")
            or q.model.are_neighbours(get.caller, get.owner)):
        return set()
    if q.expected == MISS:
        return q.current_values(get.owner, Origin.PUT)
    # Which rank's get starts the direct modex is a matter of timing.
    return {MISS} if q.store is Store.FALLEN_BACK and not q.history.is_from_host else set()


def registered_for_other_job(q: Question) -> set[str]:
    """hash has only a part of another job's registered data, and its server may not send more."""
    if q.expected != MISS or not q.is_about_other_job:
        return set()
    return q.current_values(q.get.owner, Origin.REGISTRATION)


def newer_put(q: Question) -> set[str]:
    owner, cached = q.get.owner, q.history.oldest(q.expected)
    if cached == 0 or q.expected in q.private_values(owner):
        return set()
    return q.history.values_from(max(q.version_on_node(owner), cached + 1), Origin.PUT)


def is_overwritten_by_reply(q: Question) -> bool:
    """hash lets any reply from the server overwrite what the process has stored. Only a refresh of
    a remote rank has to."""
    model, caller, owner = q.model, q.get.caller, q.get.owner
    if caller == owner and caller in model.asked_server_for_any_rank:
        return True  # hash files that reply under the caller.
    if model.rank_series < 4.2 and owner == wildcard_of(caller):  # A reply has the session there.
        return q.expected in model.realms[model.node_of[caller]].session_entries[q.get.key]
    if q.get.key in REGISTERED_RANK_KEYS:
        return (q.has_refreshed(wildcard_of(owner), owner)
                or (caller, owner) in model.asked_server_for_scope
                or q.expected in q.history.values_from(1, *UPDATES))
    is_published = q.expected in q.history.values_from(1, Origin.PUT, *UPDATES)
    if (model.rank_major > 3 and not model.are_neighbours(caller, owner)
            and q.has_refreshed(owner, owner)):
        # A refresh cannot replace the caller's value with one that came only later.
        return is_published and q.history.current_at(model.refreshed_at[caller, owner]) == 0
    return is_published or q.expected in q.remote_values(owner)


def kept_private_value(q: Question) -> set[str]:
    is_overwritten = q.expected != MISS and is_overwritten_by_reply(q)
    return q.private_values(q.get.owner) if is_overwritten else set()


def refreshed_value(q: Question) -> set[str]:
    """hash's refresh passes over what a local rank has committed for this node."""
    get, owner = q.get, q.get.owner
    if q.expected == MISS:
        passed_over = (q.model.server_major == 4 and get.has("refresh")
                       and q.model.are_neighbours(get.caller, owner))
    else:
        passed_over = q.expected in q.private_values(owner) and q.has_refreshed(owner, owner)
    return q.current_values(owner, Origin.PUT, *UPDATES) if passed_over else set()


def value_for_this_node(q: Question) -> set[str]:
    owner = q.get.owner
    if q.expected not in q.requested_remote_values(owner) or q.history.newest(q.expected) > 0:
        return set()
    return q.readable_values(owner) | (set() if len(q.history) > 0 else {MISS})


def value_around_move(q: Question) -> set[str]:
    """What a rank put before it moved may or may not be found, until a new value arrives."""
    model, get, owner = q.model, q.get, q.get.owner
    if owner not in model.moved_at:
        return set()
    moved_at = model.moved_at[owner]
    histories = (q.history, model.history_elsewhere(owner, q.key_for(owner)))
    old = {history.versions[last - 1].value for history in histories
           if (last := history.current_at(moved_at)) > 0 and not history.is_from_host}
    new = q.history.values_from(q.history.current_at(moved_at) + 1, Origin.PUT)
    if q.expected == MISS:
        return old
    if q.expected in old:
        return old | new | ({MISS} if get.is_optional or not new else set())
    # Where hash has missed an old value, its direct modex has brought newer ones of other keys.
    if q.expected in new and model.former_node_of[owner] == model.node_of[get.caller]:
        return q.current_values(owner) | ({MISS} if get.is_optional else set())
    return set()


def other_status_of_miss(q: Question) -> set[str]:
    """The status tells whether the caller has heard of this node from the other job."""
    misses = {MISS, "PMIX_ERR_DATA_VALUE_NOT_FOUND"}
    return misses if q.is_about_other_job and q.get.is_optional and q.expected in misses else set()


def value_in_global_scope(q: Question) -> set[str]:
    """Up to PMIx 5.0.1, a get with the global scope can succeed with a NULL value, or fail as
    invalid, and a newer rank takes the reply of a server on 4 for a miss."""
    model = q.model
    failures = ("NO-VALUE", "INVALID-VAL", "PMIX_ERR_INVALID_VAL")
    is_lost = ((q.expected in failures and model.rank_major <= 5)
               or (q.expected == MISS and model.server_major == 4 != model.rank_major))
    if not is_lost or q.get.value_of("scope") != "global":
        return set()
    return q.readable_values(q.get.owner)

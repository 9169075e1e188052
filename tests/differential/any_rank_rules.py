"""The rules for a get that names no rank, and for what hash makes of the reply to one. Each gives
the answers that it allows in place of hash's, and none where it does not apply."""

from collections.abc import Container
from typing import NamedTuple

from history import Origin
from put_rules import REGISTERED_RANK_KEYS, UPDATES
from question import Question
from transcript import MISS, Store, nspace_of, values_in, wildcard_of


def may_take_any_rank(q: Question) -> bool:
    """libpmix also drops the rank for "node=false"."""
    return not q.get.in_list and (q.names_no_rank or q.get.value_of("node") == "false")


def prefers_own_put(q: Question) -> bool:
    get = q.get
    return (q.model.private_value(get.caller, get.caller, get.key) is not None
            and not q.is_about_other_job and q.is_plain and not get.qualifiers
            and get.key not in REGISTERED_RANK_KEYS and not q.has_refreshed(get.caller, get.caller))


def unregistered_values(q: Question, rank: str) -> set[str]:
    return q.readable_values(rank) - q.current_values(rank, Origin.REGISTRATION)


def value_of_lowest_rank(q: Question) -> set[str]:
    """hash gives the value of the lowest rank that it happens to have a copy of."""
    get = q.get
    if not may_take_any_rank(q):
        return set()
    if prefers_own_put(q):
        return q.private_values(get.caller)
    allowed: set[str] = set()
    if not q.is_about_other_job and (q.expected != MISS or get.is_optional):
        allowed |= unregistered_values(q, get.caller)
    # A request to the server can still miss a host's update, or a neighbour's value of a key that
    # the caller has deleted.
    has_deleted = (get.caller, get.key) in q.model.deleted
    if q.expected == MISS and not (get.is_optional or get.key == "host.added" or has_deleted):
        return set()
    for rank in q.ranks():
        # hash has the registered values of the caller's own job from the start.
        may_be_registered = q.expected != MISS or q.is_about_other_job
        allowed |= q.readable_values(rank) if may_be_registered else unregistered_values(q, rank)
        if q.is_sure_to_have_value(rank) and not (rank == get.caller and has_deleted):
            return allowed - {MISS}
    return (allowed | q.current_values(wildcard_of(get.owner), *UPDATES)) - {MISS}


def miss_of_remote_values(q: Question) -> set[str]:
    """All that hash has found was put by local ranks for other nodes."""
    if not q.names_no_rank or any(map(q.is_sure_to_have_value, q.ranks())):
        return set()
    remote = set().union(*map(q.requested_remote_values, q.ranks()))
    return {MISS} if remote.issuperset(values_in(q.expected)) else set()


def miss_of_job_value(q: Question) -> set[str]:
    """The reply to a get for no rank, or about another job, has the job's values too, and hash
    files them under a rank. Without such a reply, hash misses them as well."""
    get, model = q.get, q.model
    has_reply = (get.caller in model.asked_server_for_any_rank
                 or (get.caller, nspace_of(get.owner)) in model.asked_server_for_other_job)
    is_misfiled = (q.names_no_rank and has_reply
                   and q.history_of(wildcard_of(get.owner)).newest(q.expected) > 0
                   and not any(map(q.is_sure_to_have_value, q.ranks())))
    return {MISS} if is_misfiled else set()


def value_of_caller(q: Question) -> set[str]:
    """hash files the reply to a get for no rank under the caller, which then finds another rank's
    value as its own. shmstore gives what the caller had before that reply."""
    caller = q.get.caller
    if q.get.owner != caller or caller not in q.model.asked_server_for_any_rank:
        return set()
    if not any(q.history_of(rank).newest(q.expected) > 0 or q.expected in q.remote_values(rank)
               for rank in (*q.ranks(), wildcard_of(caller))):
        return set()
    if q.history.is_from_host:
        return q.current_values(caller)
    return set() if len(q.history) > 0 or q.private_values(caller) else {MISS}


class Place(NamedTuple):
    values: set[str]
    may_be_empty: bool


class ListOfRanks(Container[str]):
    """The answers that take one value from each place in turn."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places

    def __contains__(self, answer: object) -> bool:
        values = values_in(str(answer))
        counts = {0}  # How many of the values the places so far can have given.
        for place in self.places:
            filled = {n + 1 for n in counts if n < len(values) and values[n] in place.values}
            counts = filled | counts if place.may_be_empty else filled
        return len(values) in counts


def place_in_list(q: Question, rank: str) -> Place:
    is_sure = q.store is Store.SEGMENT and q.is_sure_to_have_value(rank)
    if q.store is Store.SEGMENT and not is_sure:  # What hash has at hand, the node has too.
        own = q.history_of(rank).values_from(1) - q.remote_values(rank)
        others = set().union(*(q.history_of(other).values_from(1) for other in q.ranks()
                               if other != rank))
        is_sure = MISS not in own and not (own - others).isdisjoint(values_in(q.expected))
    return Place(q.readable_values(rank), not is_sure)


def values_of_every_rank(q: Question) -> Container[str]:
    """A list for no rank has each rank's value, from the lowest up, and then the job's."""
    if not q.get.in_list or not q.names_no_rank:
        return set()
    job = Place(q.readable_values(wildcard_of(q.get.owner)), True)
    places = [*(place_in_list(q, rank) for rank in q.ranks()), job]
    if q.model.rank_series < 4.2:  # It lists only the first of them.
        first = next((n for n, place in enumerate(places) if not place.may_be_empty), len(places))
        return set().union(*(place.values for place in places[:first + 1]))
    if q.get.value_of("scope") == "global":  # libpmix goes on through its local and remote tables.
        places += 2 * [place._replace(may_be_empty=True) for place in places]
    return ListOfRanks(places)


def any_from_own_cache(q: Question) -> set[str]:
    """Without its segment, a rank may lack the lower ranks' puts that it has under hash."""
    if q.store is not Store.FALLEN_BACK or not q.names_no_rank or q.get.in_list:
        return set()
    allowed = set().union(*(q.current_values(rank, Origin.PUT) for rank in q.ranks()))
    if any(q.expected in q.history_of(rank).values_from(1, Origin.PUT) for rank in q.ranks()):
        allowed = allowed.union(*map(q.private_values, q.ranks()), [MISS] * q.get.is_optional)
    return allowed
